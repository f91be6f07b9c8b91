-- Digests are 32 bytes. Enumerations are the words of the API.

CREATE TABLE tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account    text NOT NULL,
    role       text NOT NULL CHECK (role IN ('contributor', 'maintainer')),
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- Who has shown that they hold a blob's bytes. A scope is `public`, `account:<name>` or `run:<id>`.
CREATE TABLE uploads (
    blob  bytea NOT NULL,
    scope text NOT NULL,
    size  bigint NOT NULL,
    PRIMARY KEY (blob, scope)
);

-- Each image that a worker has made ready, under each version of the checking rules.
CREATE TABLE checkers (
    image      bytea NOT NULL,
    rules      bytea NOT NULL,
    digest     bytea NOT NULL,
    definition jsonb NOT NULL,
    PRIMARY KEY (image, rules)
);

CREATE TABLE service (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    image     bytea,
    rules     bytea,
    catalog   jsonb
);
INSERT INTO service DEFAULT VALUES;

CREATE VIEW active_checker AS SELECT checkers.* FROM checkers JOIN service USING (image, rules);

CREATE TABLE workers (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    slots       integer NOT NULL,
    memory      bigint NOT NULL,
    alive_until timestamptz NOT NULL
);

CREATE TABLE harnesses (
    id         text PRIMARY KEY,
    digest     bytea NOT NULL,
    sources    bytea NOT NULL,
    definition jsonb NOT NULL
);

CREATE TABLE statements (
    id             text PRIMARY KEY,
    harness        text NOT NULL,
    project        text NOT NULL,
    -- Sorts as the tables do.
    position       text COLLATE "C" NOT NULL UNIQUE,
    kind           text NOT NULL,
    facts          jsonb NOT NULL,
    catalog_status text NOT NULL,
    -- These two follow from the verdicts, through refresh_statuses.
    status         text NOT NULL,
    proof          uuid
);
CREATE INDEX ON statements (harness);
CREATE INDEX ON statements (project, position);
CREATE INDEX ON statements (kind, position);
CREATE INDEX ON statements (status, position);

CREATE TABLE submissions (
    id              uuid PRIMARY KEY,
    account         text NOT NULL,
    scope           text NOT NULL,
    harness         text NOT NULL,
    job             jsonb NOT NULL,
    idempotency_key text,
    request         bytea NOT NULL,
    state           text NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'running', 'done')),
    lease           uuid,
    lease_until     timestamptz,
    -- Leases lost since a step last finished.
    losses          integer NOT NULL DEFAULT 0,
    progress        jsonb NOT NULL DEFAULT '{"total": 0, "done": 0, "cached": 0}',
    timing          jsonb,
    created_at      timestamptz NOT NULL DEFAULT now(),
    finished_at     timestamptz,
    UNIQUE (account, idempotency_key)
);
CREATE INDEX ON submissions (created_at) WHERE state = 'queued';
CREATE INDEX ON submissions (lease) WHERE state = 'running';

CREATE TABLE results (
    submission  uuid NOT NULL REFERENCES submissions,
    statement   text NOT NULL,
    claim       text NOT NULL,
    bound       text,
    -- With the statement's id, these two make up the basis.
    sources     bytea NOT NULL,
    checker     bytea,
    verdict     text CHECK (verdict IN ('accepted', 'rejected', 'error', 'cancelled')),
    reason      text,
    axioms      text[] NOT NULL DEFAULT '{}',
    diagnostics jsonb NOT NULL DEFAULT '[]',
    screened    boolean,
    decided_at  timestamptz,
    PRIMARY KEY (submission, statement)
);
CREATE INDEX ON results (statement) WHERE verdict = 'accepted';

-- Accepted verdicts whose basis is current.
CREATE VIEW standing_results AS
SELECT results.*
FROM results
JOIN statements ON statements.id = results.statement
JOIN harnesses ON harnesses.id = statements.harness AND harnesses.sources = results.sources
JOIN active_checker ON active_checker.digest = results.checker
WHERE results.verdict = 'accepted';

-- Brings the statuses of some harnesses' statements, or of all for NULL, into line with the verdicts.
-- Only proofs count: a refutation is private.
CREATE FUNCTION refresh_statuses(of_harnesses text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- One at a time, so that each sees what the one before it committed.
    PERFORM FROM service FOR UPDATE;
    WITH wanted AS (
        SELECT statements.id, proof.submission,
               CASE WHEN proof.submission IS NULL THEN catalog_status ELSE 'proved' END AS status
        FROM statements
        LEFT JOIN LATERAL (
            SELECT submission FROM standing_results
            WHERE statement = statements.id AND claim = 'proves'
              AND catalog_status NOT IN ('withheld', 'withdrawn', 'model-gap')
            ORDER BY decided_at
            LIMIT 1
        ) proof ON true
        WHERE of_harnesses IS NULL OR harness = ANY (of_harnesses)
    )
    UPDATE statements SET status = wanted.status, proof = wanted.submission
    FROM wanted
    WHERE statements.id = wanted.id
      AND (statements.status, statements.proof) IS DISTINCT FROM (wanted.status, wanted.submission);
END $$;

CREATE TABLE input_sets (
    id         bytea PRIMARY KEY,
    definition jsonb NOT NULL
);

-- The queue and the cache in one: a cache entry is a step that succeeded.
CREATE TABLE steps (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key          bytea NOT NULL,
    scope        text NOT NULL,
    state        text NOT NULL DEFAULT 'queued'
                 CHECK (state IN ('queued', 'running', 'succeeded', 'failed', 'cancelled', 'evicted')),
    -- The next six are NULL for a pass that another step recorded.
    harness      text,
    kind         text,
    subject      text,
    image        bytea,
    spec         jsonb,
    limits       jsonb,
    remaining_ms bigint NOT NULL DEFAULT 0,
    -- The least memory to run it with.
    memory       bigint NOT NULL DEFAULT 0,
    -- Tries that ended with no outcome.
    losses       integer NOT NULL DEFAULT 0,
    lease        uuid,
    lease_until  timestamptz,
    worker       text,
    outcome      jsonb,
    started_at   timestamptz,
    finished_at  timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000);
-- Equal steps run once, and the first output stored for a key stands.
CREATE UNIQUE INDEX ON steps (key, scope) WHERE state IN ('queued', 'running', 'succeeded');
CREATE INDEX ON steps (scope, remaining_ms DESC, id) WHERE state = 'queued';
CREATE INDEX ON steps (scope) WHERE state = 'running';
CREATE INDEX ON steps (harness, scope) WHERE state = 'succeeded' AND kind = 'compile';

-- The steps that ran, or are to run, for each submission.
CREATE TABLE submission_steps (
    submission uuid NOT NULL,
    step       bigint NOT NULL,
    waiting    boolean NOT NULL DEFAULT true,
    PRIMARY KEY (submission, step)
);
CREATE INDEX ON submission_steps (step);
