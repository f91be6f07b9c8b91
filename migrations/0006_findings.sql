-- The content digest of the counterexample on the catalog's branch.
ALTER TABLE statements ADD counterexample bytea;

CREATE INDEX ON results (statement, content) WHERE content IS NOT NULL;

-- Outdates the private refutations that have no finding, so that they are judged again and get one.
UPDATE results SET checker = sha256(checker) WHERE claim = 'refutes' AND verdict = 'accepted' AND NOT published;

-- Every verdict with a finding's statement and content is merged into it.
CREATE TABLE findings (
    id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    statement     text COLLATE "C" NOT NULL,
    content       bytea NOT NULL,
    harness       text COLLATE "C" NOT NULL,
    project       text COLLATE "C" GENERATED ALWAYS AS (split_part(harness, '/', 1)) STORED,
    -- The one that the report describes.
    submission    uuid NOT NULL REFERENCES submissions,
    report        jsonb NOT NULL,
    -- Only servers know the contacts, so it holds the whole project until one has looked.
    holds_project boolean NOT NULL DEFAULT true,
    created_at    timestamptz NOT NULL DEFAULT now(),
    published_at  timestamptz,
    -- When the catalog first had it. It is public from then on, even if it is removed again.
    committed_at  timestamptz,
    UNIQUE (statement, content)
);
CREATE INDEX ON findings (project);

CREATE FUNCTION is_in_catalog(statement text, content bytea) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT FROM statements WHERE id = $1 AND (counterexample = $2 OR EXISTS (
            SELECT FROM results WHERE (statement, content, proof, verdict) = ($1, $2, statements.committed, 'accepted'))))
$$;

CREATE VIEW finding_states AS
SELECT findings.*, claim, proof,
       CASE WHEN revoked IS NOT NULL THEN 'revoked'
            WHEN published_at IS NOT NULL THEN 'published'
            WHEN committed_at IS NOT NULL THEN 'committed'
            ELSE 'private' END AS state
FROM findings JOIN results USING (submission, statement);

-- The outbox for mail. Recipients and keys are looked up when a mail is sent, so it is never stale.
CREATE TABLE mail (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    harness      text NOT NULL,
    -- It is about either a finding or a build problem.
    finding      uuid REFERENCES findings,
    problem      text CHECK ((problem IS NULL) <> (finding IS NULL)),
    -- Equal problems are mailed once.
    problem_key  bytea UNIQUE,
    state        text NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'retrying', 'held', 'no_contact', 'sent')),
    cause        text,
    delivered_to text[] NOT NULL DEFAULT '{}',
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    due_at       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON mail (finding);
CREATE INDEX ON mail (due_at) WHERE state <> 'sent';

-- The projects that a server has seen in --contacts. A server that lacks one must not go by the catalog instead.
CREATE TABLE private_contacts (project text PRIMARY KEY);

ALTER TABLE audit_log ADD finding uuid REFERENCES findings;
CREATE INDEX ON audit_log (finding) WHERE finding IS NOT NULL;

-- The published findings of code that fails, while its harness is as it was and, if it was committed, it still is.
-- Each names the submission that the maintainer saw, since an equal one may have kept another crash.
CREATE VIEW published_failures AS
SELECT finding.harness, statement, finding.submission, results.status, decided_at, finding.created_at AS found_at,
       results.proof IS NOT DISTINCT FROM statements.committed AS in_repository
FROM finding_states finding
JOIN results USING (statement, content)
JOIN submissions ON submissions.id = results.submission
JOIN statements ON statements.id = statement
JOIN harnesses ON harnesses.id = finding.harness AND harnesses.sources = results.sources
WHERE finding.state = 'published' AND verdict = 'rejected' AND purpose IN ('request', 'upkeep', 'sweep')
  AND (results.proof = statements.committed OR results.proof = finding.proof AND NOT submissions.committed);

CREATE FUNCTION first_accepted(statement text, proof bytea) RETURNS timestamptz LANGUAGE sql STABLE AS
$$ SELECT min(decided_at) FROM results WHERE (statement, proof, verdict) = ($1, $2, 'accepted') $$;

-- Whether an uploaded proof is new since a private finding that keeps it from view. One that was public stays so.
CREATE FUNCTION is_held_back(project text, harness text, statement text, proof bytea) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM finding_states
                   WHERE project = $1 AND (holds_project OR harness = $2) AND state = 'private' AND created_at <= first_accepted($3, $4))
           AND NOT EXISTS (SELECT FROM results WHERE (statement, proof) = ($3, $4) AND published)
$$;

-- Brings the statuses of some harnesses' statements, or of all for NULL, into line with the verdicts.
CREATE OR REPLACE FUNCTION refresh_statuses(of_harnesses text[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    -- One at a time, so that each sees what the one before it committed.
    PERFORM FROM service FOR UPDATE;
    UPDATE findings SET committed_at = now()
    WHERE committed_at IS NULL AND (of_harnesses IS NULL OR harness = ANY (of_harnesses)) AND is_in_catalog(statement, content);
    WITH standing AS MATERIALIZED (
        SELECT project, harness, statement, submission, claim, status, bound, settles, proof, content, in_repository,
               catalog_status, decided_at, min(decided_at) OVER (PARTITION BY statement, claim) AS first_of_its_claim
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
    -- What needs no publishing.
    shown AS (
        SELECT * FROM standing WHERE in_repository OR claim = 'proves' AND NOT is_held_back(project, harness, statement, proof)
    ),
    visible AS (
        SELECT statement, submission, status, bound, settles, in_repository, decided_at, first_of_its_claim, false AS is_finding
        FROM shown
        UNION ALL
        -- Of the uploads that are merged into a finding, only the one that the maintainer saw is published.
        SELECT statement, standing.submission, status, bound, settles, in_repository, decided_at, first_of_its_claim, true
        FROM standing JOIN finding_states finding USING (statement, content)
        WHERE state = 'published' AND (in_repository OR standing.proof = finding.proof)
        UNION ALL
        -- Uploaded code that fails gives way to code that passes, if that is the repository's or came later.
        SELECT statement, submission, status, NULL, '{}', in_repository, decided_at, found_at, true FROM published_failures failure
        WHERE (of_harnesses IS NULL OR harness = ANY (of_harnesses)) AND (in_repository OR NOT EXISTS (
            SELECT FROM shown WHERE statement = failure.statement AND (in_repository OR found_at < first_accepted(statement, proof))))
    ),
    -- A published finding goes ahead of a proof. Of a proof and a committed refutation, the first stands.
    counting AS (
        SELECT DISTINCT ON (id) id, statement, submission, visible.status, visible.bound, visible.in_repository
        FROM visible CROSS JOIN unnest(statement || settles) settled (id) JOIN statements USING (id)
        WHERE statements.catalog_status NOT IN ('counterexample', 'withheld', 'withdrawn', 'model-gap')
        ORDER BY id, is_finding DESC, first_of_its_claim, rank_of_bound(visible.bound), visible.in_repository DESC, decided_at
    ),
    newly_public AS (
        UPDATE results SET published = true
        WHERE NOT published AND (submission, statement) IN (SELECT submission, statement FROM counting)
    ),
    wanted AS (
        SELECT id, submission, status, bound, in_repository IS TRUE AS in_repository
        FROM counting
        FULL JOIN (SELECT id FROM statements
                   WHERE proof IS NOT NULL AND (of_harnesses IS NULL OR harness = ANY (of_harnesses))) settled USING (id)
    )
    UPDATE statements SET status = coalesce(wanted.status, catalog_status), proof = submission,
                          bound = wanted.bound, in_repository = wanted.in_repository
    FROM wanted
    WHERE statements.id = wanted.id
      AND (proof, statements.in_repository) IS DISTINCT FROM (submission, wanted.in_repository);
    IF FOUND THEN
        UPDATE service SET tables_version = tables_version + 1;
    END IF;
END $$;

-- As `refresh_statuses`, for every harness that a finding in one of these could hold back.
CREATE FUNCTION refresh_projects(of_harnesses text[]) RETURNS void LANGUAGE sql AS $$
    SELECT refresh_statuses(ARRAY(
        SELECT named FROM (
            SELECT unnest($1)
            UNION SELECT harness FROM statements WHERE project IN (SELECT project FROM findings WHERE harness = ANY ($1))
        ) wanted (named)
        WHERE EXISTS (SELECT FROM submissions WHERE harness = named COLLATE "C")))
$$;
