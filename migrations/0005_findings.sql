-- The content digest of the counterexample on the catalog's branch.
ALTER TABLE statements ADD counterexample bytea;

-- The status that a verdict gives its statement, if it counts.
ALTER TABLE results ADD status text;
UPDATE results SET status = CASE claim WHEN 'proves' THEN 'proved' WHEN 'refutes' THEN 'refuted' ELSE claim END
WHERE verdict = 'accepted';
CREATE INDEX ON results (statement, content) WHERE content IS NOT NULL;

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
    UNIQUE (statement, content)
);
CREATE INDEX ON findings (project);

CREATE FUNCTION is_in_catalog(statement text, content bytea) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT FROM statements WHERE id = $1 AND (counterexample = $2 OR EXISTS (
            SELECT FROM results WHERE (statement, content, proof, verdict) = ($1, $2, statements.committed, 'accepted'))))
$$;

CREATE VIEW finding_states AS
SELECT findings.*, claim,
       CASE WHEN revoked IS NOT NULL THEN 'revoked'
            WHEN published_at IS NOT NULL THEN 'published'
            WHEN is_in_catalog(statement, findings.content) THEN 'committed'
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

ALTER TABLE audit_log ADD finding uuid REFERENCES findings;
CREATE INDEX ON audit_log (finding) WHERE finding IS NOT NULL;

-- A view has only the columns that its table had when it was made.
DROP VIEW standing_results, valid_results;

-- Accepted verdicts that would count under their own basis.
CREATE VIEW valid_results AS
SELECT results.*, submissions.account, submissions.committed, statements.harness, statements.project,
       statements.catalog_status, results.proof IS NOT DISTINCT FROM statements.committed AS in_repository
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

-- Whether a private finding keeps an uploaded proof from view. One that was public stays so when it is judged again.
CREATE FUNCTION is_held_back(project text, harness text, statement text, proof bytea) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM finding_states WHERE project = $1 AND (holds_project OR harness = $2) AND state = 'private')
           AND NOT EXISTS (SELECT FROM results WHERE (statement, proof) = ($3, $4) AND published)
$$;

-- Brings the statuses of some harnesses' statements, or of all for NULL, into line with the verdicts.
CREATE OR REPLACE FUNCTION refresh_statuses(of_harnesses text[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    -- One at a time, so that each sees what the one before it committed.
    PERFORM FROM service FOR UPDATE;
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
    visible AS (
        SELECT *, false AS is_finding FROM standing
        WHERE in_repository OR claim = 'proves' AND NOT is_held_back(project, harness, statement, proof)
        UNION ALL
        SELECT *, true FROM standing
        WHERE NOT in_repository AND (statement, content) IN (SELECT statement, content FROM findings WHERE published_at IS NOT NULL)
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
    WHERE statements.id = wanted.id AND proof IS DISTINCT FROM submission;
    IF FOUND THEN
        UPDATE service SET tables_version = tables_version + 1;
    END IF;
END $$;

-- As `refresh_statuses`, for every harness that a finding in one of these could hold back.
CREATE FUNCTION refresh_projects(of_harnesses text[]) RETURNS void LANGUAGE sql AS $$
    SELECT refresh_statuses(ARRAY(
        SELECT DISTINCT harness FROM submissions
        WHERE harness = ANY ($1) OR split_part(harness, '/', 1) IN (SELECT project FROM findings WHERE harness = ANY ($1))))
$$;
