CREATE TABLE batches (
    id              uuid PRIMARY KEY,
    account         text NOT NULL,
    idempotency_key text,
    request         bytea NOT NULL,
    timeout_ms      bigint NOT NULL,
    total           integer NOT NULL,
    -- How many of its attempts have been queued or turned away, from the first on.
    fed             integer NOT NULL DEFAULT 0,
    -- Until then, a server is at work on the next ones.
    feeding_until   timestamptz NOT NULL DEFAULT '-infinity',
    ended           integer NOT NULL DEFAULT 0,
    accepted        integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL DEFAULT now(),
    finished_at     timestamptz,
    UNIQUE (account, idempotency_key)
);
CREATE INDEX ON batches (feeding_until) WHERE fed < total;
CREATE INDEX ON batches (account) WHERE finished_at IS NULL;
CREATE INDEX ON batches (account, created_at, id);

-- Each as it was sent. JSON is kept as text here, since `jsonb` refuses some that is valid.
CREATE TABLE attempts (
    batch   uuid NOT NULL REFERENCES batches ON DELETE CASCADE,
    index   integer NOT NULL,
    label   text NOT NULL,
    request text NOT NULL,
    PRIMARY KEY (batch, index)
);

CREATE TABLE attempt_results (
    batch    uuid NOT NULL REFERENCES batches ON DELETE CASCADE,
    index    integer NOT NULL,
    -- From 1, with no gaps. It is given under the batch's lock, so a reader never sees a later one first.
    sequence integer NOT NULL,
    -- What it tries to prove, in words. NULL if that was never worked out.
    subject  text,
    verdict  text NOT NULL,
    reason   text,
    seconds  float8 NOT NULL,
    outcome  text NOT NULL,
    PRIMARY KEY (batch, index),
    UNIQUE (batch, sequence)
);

-- While an attempt is being checked, it is a submission. That has no rows in `results`, so nothing that follows from verdicts can see it.
ALTER TABLE submissions
    ADD batch uuid,
    ADD ticket jsonb,
    -- As `results.engine` and `results.image_name`.
    ADD toolchain_engine text NOT NULL DEFAULT 'rocq',
    ADD toolchain_name text NOT NULL DEFAULT '',
    DROP background,
    ADD background boolean GENERATED ALWAYS AS (purpose NOT IN ('request', 'pull_request', 'attempt')) STORED,
    DROP lane,
    -- No account's name has a slash.
    ADD lane text GENERATED ALWAYS AS (
        CASE WHEN purpose IN ('request', 'pull_request') THEN 'account:' || account
             WHEN purpose = 'attempt' THEN 'account:' || account || '/attempts'
             ELSE purpose END) STORED;
ALTER TABLE submissions ALTER toolchain_engine DROP DEFAULT, ALTER toolchain_name DROP DEFAULT;
CREATE INDEX ON submissions (batch) WHERE batch IS NOT NULL;

UPDATE submissions SET toolchain_engine = engine, toolchain_name = image_name
FROM results WHERE submission = id AND (engine, image_name) <> ('rocq', '');
