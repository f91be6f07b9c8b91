-- Slots are shared between lanes. Each account has one, and so has each kind of background work.
ALTER TABLE submissions
    ADD lane text GENERATED ALWAYS AS (
        CASE WHEN purpose IN ('request', 'pull_request') THEN 'account:' || account ELSE purpose END) STORED,
    -- A W3C traceparent, here and on steps.
    ADD trace text;
ALTER TABLE steps ADD lane text NOT NULL DEFAULT '', ADD trace text;

DROP INDEX steps_scope_priority_remaining_ms_id_idx, steps_scope_idx, submissions_priority_background_created_at_idx;
CREATE INDEX ON steps (lane, priority DESC, remaining_ms DESC, id) WHERE state = 'queued';
CREATE INDEX ON steps (lane) WHERE state = 'running';
CREATE INDEX ON steps (key) WHERE state = 'failed';
CREATE INDEX ON submissions (account, purpose, priority DESC, created_at) WHERE state = 'queued';
CREATE INDEX ON submissions (account, purpose) WHERE state = 'running';

-- Why a worker takes no work, such as a full disk.
ALTER TABLE workers ADD trouble text;

-- When a row was last needed, to within a day, so that most uses write nothing.
ALTER TABLE steps ADD used_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE input_sets ADD used_at timestamptz NOT NULL DEFAULT now();
ALTER TABLE service ADD collected_at timestamptz NOT NULL DEFAULT now();

-- Blobs that nothing named at a collection. A later one deletes them, unless they are needed again.
CREATE TABLE condemned_blobs (
    blob  bytea PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT now()
);

-- Whatever looks like a digest counts, so that no field can be overlooked.
CREATE FUNCTION digests_in(jsonb) RETURNS SETOF bytea LANGUAGE sql IMMUTABLE AS
$$ SELECT decode(found #>> '{}', 'hex') FROM jsonb_path_query($1, 'strict $.** ? (@ like_regex "^[0-9a-f]{64}$")') found $$;
