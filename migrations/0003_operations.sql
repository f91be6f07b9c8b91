-- -1, 0 or 1. A step has the highest of the submissions that wait for it.
ALTER TABLE submissions ADD priority integer NOT NULL DEFAULT 0, ADD started_at timestamptz, ADD expected_at timestamptz;
ALTER TABLE steps ADD priority integer NOT NULL DEFAULT 0;
DROP INDEX submissions_background_created_at_idx, steps_scope_remaining_ms_id_idx;
CREATE INDEX ON submissions (priority DESC, background, created_at) WHERE state = 'queued';
CREATE INDEX ON steps (scope, priority DESC, remaining_ms DESC, id) WHERE state = 'queued';

CREATE INDEX ON submissions (created_at, id);
CREATE INDEX ON submissions (account, created_at, id);

CREATE FUNCTION priority_name(integer) RETURNS text LANGUAGE sql IMMUTABLE AS
$$ SELECT (ARRAY['low', 'normal', 'high'])[$1 + 2] $$;

-- Names one run of a step. The id alone would tell how many steps others have run.
CREATE FUNCTION attempt(steps) RETURNS text LANGUAGE sql STABLE AS
$$ SELECT left(md5($1.key || convert_to($1.id || ' ' || extract(epoch FROM $1.started_at), 'UTF8')), 16) $$;

-- A draining worker finishes what it has, and takes nothing new.
ALTER TABLE workers ADD draining boolean NOT NULL DEFAULT false;

-- Sign-ins to the dashboard. Each ends with its token.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    token      bigint NOT NULL REFERENCES tokens,
    expires_at timestamptz NOT NULL
);

CREATE TABLE audit_log (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    account text NOT NULL,
    deed    text NOT NULL
);
