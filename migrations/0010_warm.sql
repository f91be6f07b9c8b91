-- The key of the warm process that can stand in for a step's command, and those that each worker has.
ALTER TABLE steps ADD warm bytea;
ALTER TABLE workers ADD warm bytea[] NOT NULL DEFAULT '{}';
