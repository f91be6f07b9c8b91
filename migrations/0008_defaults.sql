-- What a newer release has set, an older one cannot put back.
ALTER TABLE service ADD rules_rank integer NOT NULL DEFAULT 0;

CREATE FUNCTION refuse_older_release() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE 'a newer release of Proofhouse has taken this database over, so this one has to be upgraded'; END $$;

CREATE TRIGGER only_forwards BEFORE UPDATE OF rules, rules_rank, catalog ON service FOR EACH ROW
WHEN (NEW.rules <> OLD.rules AND NEW.rules_rank <= OLD.rules_rank OR coalesce(NEW.catalog -> 'format', '0') < OLD.catalog -> 'format')
EXECUTE FUNCTION refuse_older_release();
CREATE TRIGGER only_forwards BEFORE UPDATE ON engines FOR EACH ROW WHEN (NEW.rules < OLD.rules)
EXECUTE FUNCTION refuse_older_release();

-- What this database's marks in the blob store are made from, oldest first.
ALTER TABLE service ADD storage_marks uuid[] NOT NULL DEFAULT '{}';

ALTER TABLE uploads ADD is_lost boolean NOT NULL DEFAULT false;

-- While an alarm's cause lasts, a dismissal holds. After that, the same alarm can be raised anew.
ALTER TABLE alarms ADD lasts boolean NOT NULL DEFAULT false;
UPDATE alarms SET lasts = true WHERE kind = 'contradiction';
DROP INDEX alarms_kind_subject_md5_idx;
CREATE UNIQUE INDEX ON alarms (kind, subject, md5(message)) WHERE dismissed_at IS NULL OR lasts;

-- The commit that each of GitHub's reviews was first seen to be about. NULL if it may have been about another.
CREATE TABLE reviews (
    id   bigint PRIMARY KEY,
    head text
);

-- If one of its steps reached a limit: the memory of the largest worker at the time.
ALTER TABLE submissions ADD largest_worker bigint;

DROP VIEW published_failures, finding_states, standing_results, valid_results;

ALTER TABLE statements
    -- As `harnesses.sources` and `committed`, for a counterexample.
    ADD run_sources bytea,
    ADD committed_run bytea,
    -- The path of the committed counterexample that would settle it.
    ADD settled_by text;
-- A counterexample counts only once it has been run, so every harness is read again.
UPDATE statements SET catalog_status = 'open', status = 'open' WHERE catalog_status = 'counterexample';
UPDATE harnesses SET digest = sha256(digest);

-- For an accepted proof: a digest of its term. `revocations.content` holds either kind of digest.
ALTER TABLE results ADD essence bytea;
CREATE INDEX ON results (statement, essence) WHERE essence IS NOT NULL;

-- A verdict on uploaded code gives no status.
UPDATE results SET status = NULL
WHERE engine IN ('unit-proof', 'smt') AND submission IN (SELECT id FROM submissions WHERE NOT committed);

-- A finding keeps its first submission, so one that takes the place of a revoked finding is another row.
ALTER TABLE findings DROP CONSTRAINT findings_statement_content_key, ADD patches_from uuid REFERENCES submissions;
CREATE INDEX ON findings (statement, content);

CREATE VIEW finding_states AS
SELECT findings.*, claim, proof,
       CASE WHEN revoked IS NOT NULL THEN 'revoked'
            WHEN published_at IS NOT NULL THEN 'published'
            WHEN committed_at IS NOT NULL THEN 'committed'
            ELSE 'private' END AS state,
       -- Release 0.1.0 made findings of uploaded code too. They hold nothing back, and are not mailed.
       status IS NOT NULL AS is_about_the_catalog
FROM findings JOIN results USING (submission, statement);

UPDATE mail SET state = 'held', cause = 'it is about uploaded code, and not the catalog''s'
WHERE state <> 'sent' AND finding IN (SELECT id FROM finding_states WHERE NOT is_about_the_catalog);

-- Each verdict on a statement that the catalog still has.
CREATE VIEW placed_results AS
SELECT results.*, submissions.account, submissions.purpose, submissions.committed, statements.harness, statements.project,
       statements.catalog_status, results.proof IN (statements.committed, committed_run) IS TRUE AS in_repository,
       CASE claim WHEN 'counterexample' THEN run_sources ELSE harnesses.sources END AS current_sources
FROM results
JOIN submissions ON submissions.id = results.submission
JOIN statements ON statements.id = results.statement
JOIN harnesses ON harnesses.id = statements.harness;

-- Revoked ones are among them, and so are private tries.
CREATE VIEW acceptances AS
SELECT placed_results.*,
       sources = current_sources AND checker = checker_for(engine, (SELECT digest FROM active_checker), engines.image, engines.rules) AS is_current
FROM placed_results LEFT JOIN engines ON name = engine
WHERE verdict = 'accepted' AND purpose NOT IN ('sweep', 'pull_request')
  AND catalog_status NOT IN ('withheld', 'withdrawn', 'model-gap') AND (NOT committed OR in_repository);

-- Those that would count under their own basis.
CREATE VIEW valid_results AS SELECT * FROM acceptances WHERE revoked IS NULL AND status IS NOT NULL;

-- Those of them whose basis is current.
CREATE VIEW standing_results AS SELECT * FROM valid_results WHERE is_current;

-- The published findings of the catalog's code, while that still fails in the same way.
-- Each names the submission that the maintainer saw, since an equal one may have kept another crash.
CREATE VIEW published_failures AS
SELECT finding.harness, statement, finding.submission, failure.status, decided_at
FROM finding_states finding JOIN placed_results failure USING (statement, content)
WHERE finding.state = 'published' AND verdict = 'rejected' AND failure.status IS NOT NULL
  AND in_repository AND sources = current_sources;

-- Every digest under which the verdicts on a statement know the proof that one of them has.
CREATE FUNCTION names_of_proof(submission uuid, statement text) RETURNS bytea[] LANGUAGE sql STABLE AS $$
    WITH RECURSIVE names (name) AS (
        SELECT unnest(ARRAY[content, essence]) FROM results WHERE (submission, statement) = ($1, $2)
        UNION
        SELECT unnest(ARRAY[content, essence]) FROM names JOIN results ON statement = $2 AND (content = name OR essence = name))
    SELECT ARRAY(SELECT name FROM names WHERE name IS NOT NULL)
$$;

CREATE OR REPLACE FUNCTION is_held_back(project text, harness text, statement text, proof bytea) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM finding_states
                   WHERE project = $1 AND (holds_project OR harness = $2) AND state = 'private' AND is_about_the_catalog
                     AND created_at <= first_accepted($3, $4))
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
    contradictions (subject, message) AS (
        SELECT DISTINCT proof.statement,
               format('submission %s proves it, but %s', proof.submission,
                      coalesce('submission ' || refutation.submission || ' refutes it',
                               'the catalog gives it the status ' || proof.catalog_status))
        FROM standing proof
        LEFT JOIN (SELECT submission, unnest(statement || settles) AS statement FROM standing WHERE claim <> 'proves') refutation
        ON refutation.statement = proof.statement
        WHERE proof.claim = 'proves' AND (refutation.submission IS NOT NULL OR proof.catalog_status = 'witnessed-false')
    ),
    raised AS (
        INSERT INTO alarms (kind, subject, message, lasts) SELECT 'contradiction', *, true FROM contradictions ON CONFLICT DO NOTHING
    ),
    ended_or_back AS (
        UPDATE alarms SET lasts = NOT lasts
        WHERE kind = 'contradiction' AND (dismissed_at IS NULL OR lasts) AND lasts <> ((subject, message) IN (TABLE contradictions))
          AND subject IN (SELECT id FROM statements WHERE of_harnesses IS NULL OR harness = ANY (of_harnesses))
    ),
    visible AS (
        SELECT statement, submission, status, bound, settles, in_repository, decided_at, first_of_its_claim,
               claim = 'counterexample' AS goes_first
        FROM standing WHERE in_repository OR claim = 'proves' AND NOT is_held_back(project, harness, statement, proof)
        UNION ALL
        -- Of the uploads that are merged into a finding, only the one that the maintainer saw is published.
        SELECT statement, standing.submission, status, bound, settles, in_repository, decided_at, first_of_its_claim, true
        FROM standing JOIN finding_states finding USING (statement, content)
        WHERE state = 'published' AND (in_repository OR standing.proof = finding.proof)
        UNION ALL
        SELECT statement, submission, status, NULL, '{}', true, decided_at, decided_at, true FROM published_failures
        WHERE of_harnesses IS NULL OR harness = ANY (of_harnesses)
    ),
    -- A counterexample or a published finding goes ahead of a proof. Of a proof and a committed refutation, the first stands.
    counting AS (
        SELECT DISTINCT ON (id) id, statement, submission, visible.status, visible.bound, visible.in_repository
        FROM visible CROSS JOIN unnest(statement || settles) settled (id) JOIN statements USING (id)
        WHERE statements.catalog_status NOT IN ('withheld', 'withdrawn', 'model-gap')
        ORDER BY id, goes_first DESC, first_of_its_claim, rank_of_bound(visible.bound), visible.in_repository DESC, decided_at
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

SELECT refresh_statuses(NULL);
