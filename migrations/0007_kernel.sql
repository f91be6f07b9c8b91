-- For an accepted proof: the constraints that it adds between the statement's own universes.
ALTER TABLE results ADD universe_constraints text[] NOT NULL DEFAULT '{}';

-- Whose submission raised the alarm, if anyone can cause that kind at will.
ALTER TABLE alarms ADD account text;
CREATE INDEX ON alarms (account) WHERE dismissed_at IS NULL;
