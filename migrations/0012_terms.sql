-- A unit proof's bounds, its stubs and the checks that were off.
ALTER TABLE results ADD terms jsonb;
