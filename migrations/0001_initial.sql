-- Digests are 32 bytes. Enumerations are the words of the API.

CREATE TABLE tokens (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    account    text NOT NULL,
    role       text NOT NULL CHECK (role IN ('contributor', 'maintainer')),
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

-- Who has shown that they hold a blob's bytes. A scope is `public`, `account:<name>` or `sweep:<id>`.
CREATE TABLE uploads (
    blob  bytea NOT NULL,
    scope text NOT NULL,
    size  bigint NOT NULL,
    PRIMARY KEY (blob, scope)
);

-- Each image that a worker has made ready, under each version of the checking rules.
CREATE TABLE checkers (
    image         bytea NOT NULL,
    rules         bytea NOT NULL,
    digest        bytea NOT NULL,
    definition    jsonb NOT NULL,
    registered_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (image, rules)
);

CREATE TABLE service (
    singleton      boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    image          bytea,
    confirm_image  bytea,
    -- The image that counterexamples are run in.
    runner         bytea,
    rules          bytea,
    catalog        jsonb,
    listing        json,
    -- Raised by every change to what the tables show.
    tables_version bigint NOT NULL DEFAULT 0,
    sweep_began    timestamptz NOT NULL DEFAULT now(),
    -- The service tries again whatever it could not judge before this.
    retry_before   timestamptz NOT NULL DEFAULT now()
);
INSERT INTO service DEFAULT VALUES;

-- Each image under the active rules, together with the confirming image if there is one.
CREATE VIEW usable_checkers AS
SELECT main.image, main.image = service.image AS is_active,
       coalesce(sha256(main.digest || confirming.digest), main.digest) AS digest,
       main.definition || jsonb_build_object('confirmed_by', confirming.definition) AS definition
FROM service
JOIN checkers main USING (rules)
LEFT JOIN checkers confirming ON confirming.image = confirm_image AND confirming.rules = service.rules
WHERE confirm_image IS NULL OR confirming.image IS NOT NULL;

CREATE VIEW active_checker AS SELECT * FROM usable_checkers WHERE is_active;

-- For maintainers only: an alarm can tell of a refutation.
CREATE TABLE alarms (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind         text NOT NULL,
    subject      text NOT NULL,
    message      text NOT NULL,
    raised_at    timestamptz NOT NULL DEFAULT now(),
    dismissed_at timestamptz
);
CREATE UNIQUE INDEX ON alarms (kind, subject, md5(message));

CREATE TABLE workers (
    id          uuid PRIMARY KEY,
    name        text NOT NULL,
    slots       integer NOT NULL,
    memory      bigint NOT NULL,
    alive_until timestamptz NOT NULL
);

CREATE TABLE harnesses (
    id         text COLLATE "C" PRIMARY KEY,
    digest     bytea NOT NULL,
    sources    bytea NOT NULL,
    builds     json NOT NULL,
    definition json NOT NULL
);

CREATE TABLE statements (
    id             text COLLATE "C" PRIMARY KEY,
    harness        text COLLATE "C" NOT NULL,
    project        text COLLATE "C" NOT NULL,
    -- Sorts as the tables do.
    position       text COLLATE "C" NOT NULL UNIQUE,
    kind           text COLLATE "C" NOT NULL,
    facts          json NOT NULL,
    -- The status without any proof, and with the one that the tree claims.
    catalog_status text NOT NULL,
    claimed_status text NOT NULL,
    -- The digest of the proof on the catalog's branch, or why that proof cannot be checked.
    committed      bytea,
    refusal        text,
    -- The rest follows from the verdicts, through refresh_statuses.
    status         text COLLATE "C" NOT NULL,
    proof          uuid,
    bound          text,
    in_repository  boolean NOT NULL DEFAULT false
);
CREATE INDEX ON statements (id) WHERE committed IS NOT NULL;
CREATE INDEX ON statements (proof) WHERE proof IS NOT NULL;
CREATE INDEX ON statements (harness);
CREATE INDEX ON statements (project, position);
CREATE INDEX ON statements (kind, position);
CREATE INDEX ON statements (status, position);

CREATE TABLE submissions (
    id              uuid PRIMARY KEY,
    account         text NOT NULL,
    scope           text NOT NULL,
    purpose         text NOT NULL,
    background      boolean GENERATED ALWAYS AS (purpose NOT IN ('request', 'pull_request')) STORED,
    -- How many of the account's submissions may run for this purpose. NULL leaves it to the workers.
    quota           integer,
    -- Whether its files are the repository's, so that it counts only while they are on the branch.
    committed       boolean NOT NULL,
    -- NULL for the active image.
    image           bytea,
    harness         text COLLATE "C" NOT NULL,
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
CREATE INDEX ON submissions (harness);
CREATE INDEX ON submissions (background, created_at) WHERE state = 'queued';
CREATE INDEX ON submissions (lease) WHERE state = 'running';

CREATE TABLE results (
    submission   uuid NOT NULL REFERENCES submissions,
    statement    text COLLATE "C" NOT NULL,
    claim        text NOT NULL,
    bound        text,
    -- The digest of the claim and its files. Every verdict on one proof has the same.
    proof        bytea NOT NULL,
    -- With the statement's id, these two make up the basis.
    sources      bytea NOT NULL,
    checker      bytea,
    verdict      text CHECK (verdict IN ('accepted', 'rejected', 'error', 'cancelled')),
    reason       text,
    axioms       text[] NOT NULL DEFAULT '{}',
    diagnostics  jsonb NOT NULL DEFAULT '[]',
    screened     boolean,
    -- For an accepted counterexample: the agreements that it shows false as well.
    settles      text[] NOT NULL DEFAULT '{}',
    -- For an acceptance: the library files that it loads, the checker, and the kernel bugs that were open.
    evidence     json,
    -- For an acceptance: as `proof`, but of only the Rocq files that it rests on.
    content      bytea,
    decided_at   timestamptz,
    revoked      text,
    -- Set once it has counted in the table, which makes its sources public.
    published    boolean NOT NULL DEFAULT false,
    PRIMARY KEY (submission, statement)
);
CREATE INDEX ON results (statement, proof);
CREATE INDEX ON results (statement) WHERE verdict = 'accepted';

-- The proofs that a maintainer has revoked. A later acceptance of one is revoked from the start.
CREATE TABLE revocations (
    content bytea PRIMARY KEY,
    reason  text NOT NULL
);

CREATE FUNCTION basis(results) RETURNS text LANGUAGE sql STABLE AS
$$ SELECT encode(sha256($1.sources || $1.checker || convert_to($1.statement, 'UTF8')), 'hex') $$;

-- What stands in `results.checker` for a claim. Only a counterexample rests on the runner.
CREATE FUNCTION checker_for(claim text, checker bytea, runner bytea) RETURNS bytea LANGUAGE sql IMMUTABLE AS
$$ SELECT CASE claim WHEN 'counterexample' THEN sha256(checker || coalesce(runner, '')) ELSE checker END $$;

-- Accepted verdicts that would count under their own basis.
CREATE VIEW valid_results AS
SELECT results.*, submissions.account, submissions.committed, statements.harness, statements.catalog_status,
       results.proof IS NOT DISTINCT FROM statements.committed AS in_repository
FROM results
JOIN submissions ON submissions.id = results.submission
JOIN statements ON statements.id = results.statement
WHERE verdict = 'accepted' AND revoked IS NULL AND purpose NOT IN ('sweep', 'pull_request')
  AND catalog_status NOT IN ('withheld', 'withdrawn', 'model-gap')
  AND (NOT submissions.committed OR results.proof = statements.committed);

-- Those of them whose basis is current.
CREATE VIEW standing_results AS
SELECT valid_results.*
FROM valid_results
JOIN harnesses ON harnesses.id = valid_results.harness AND harnesses.sources = valid_results.sources
WHERE checker = checker_for(claim, (SELECT digest FROM active_checker), (SELECT runner FROM service));

-- Orders fractions of up to 1,000 digits exactly.
CREATE FUNCTION rank_of_bound(text) RETURNS numeric LANGUAGE sql IMMUTABLE AS
$$ SELECT div(split_part($1, '/', 1)::numeric * 1e2000, split_part($1 || '/1', '/', 2)::numeric) $$;

-- Brings the statuses of some harnesses' statements, or of all for NULL, into line with the verdicts.
CREATE FUNCTION refresh_statuses(of_harnesses text[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    -- One at a time, so that each sees what the one before it committed.
    PERFORM FROM service FOR UPDATE;
    WITH standing AS MATERIALIZED (
        SELECT statement, submission, claim, bound, settles, in_repository, catalog_status, decided_at,
               min(decided_at) OVER (PARTITION BY statement, claim) AS first_of_its_claim
        FROM standing_results WHERE of_harnesses IS NULL OR harness = ANY (of_harnesses)
    ),
    contradictions AS (
        INSERT INTO alarms (kind, subject, message)
        SELECT DISTINCT 'contradiction', proof.statement,
               format('submission %s proves it, but %s', proof.submission,
                      coalesce('submission ' || refutation.submission || ' refutes it',
                               'the catalog gives it the status ' || proof.catalog_status))
        FROM standing proof
        LEFT JOIN (SELECT submission, unnest(statement || settles) AS statement FROM standing WHERE claim <> 'proves') refutation
        ON refutation.statement = proof.statement
        WHERE proof.claim = 'proves'
          AND (refutation.submission IS NOT NULL OR proof.catalog_status IN ('counterexample', 'witnessed-false'))
        ON CONFLICT DO NOTHING
    ),
    -- A refutation or counterexample is private until it is committed. Of a proof and a refutation, the first stands.
    counting AS (
        SELECT DISTINCT ON (statement) * FROM standing
        WHERE (claim = 'proves' OR in_repository) AND catalog_status <> 'counterexample'
        ORDER BY statement, first_of_its_claim, rank_of_bound(bound), in_repository DESC, decided_at
    ),
    newly_public AS (
        UPDATE results SET published = true FROM counting
        WHERE (results.submission, results.statement) = (counting.submission, counting.statement) AND NOT published
    ),
    wanted AS (
        SELECT coalesce(statement, id) AS id, submission, counting.bound, counting.in_repository IS TRUE AS in_repository,
               CASE claim WHEN 'proves' THEN 'proved' WHEN 'refutes' THEN 'refuted' END AS status
        FROM counting
        FULL JOIN (SELECT id FROM statements
                   WHERE proof IS NOT NULL AND (of_harnesses IS NULL OR harness = ANY (of_harnesses))) settled
        ON id = statement
    )
    UPDATE statements SET status = coalesce(wanted.status, catalog_status), proof = submission,
                          bound = wanted.bound, in_repository = wanted.in_repository
    FROM wanted
    WHERE statements.id = wanted.id AND proof IS DISTINCT FROM submission;
    IF FOUND THEN
        UPDATE service SET tables_version = tables_version + 1;
    END IF;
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
    harness      text NOT NULL,
    -- The next five are NULL for a pass that another step recorded.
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
