-- Each image that a worker has made ready for an engine, under each version of that engine's rules.
CREATE TABLE toolchains (
    engine        text NOT NULL,
    image         bytea NOT NULL,
    rules         bytea NOT NULL,
    -- Its share of a verdict's basis.
    digest        bytea NOT NULL,
    definition    jsonb NOT NULL,
    registered_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (engine, image, rules)
);

-- Which of them judges the problems that ask for an image by `name`. Those that ask for none have the empty name.
CREATE TABLE chosen_toolchains (
    engine        text NOT NULL,
    name          text NOT NULL,
    image         bytea,
    confirm_image bytea,
    rules         bytea NOT NULL,
    -- Grows with each change of the rules.
    rank          integer NOT NULL,
    PRIMARY KEY (engine, name)
);

INSERT INTO toolchains SELECT 'rocq', image, rules, digest, definition, registered_at FROM checkers;
INSERT INTO chosen_toolchains SELECT 'rocq', '', image, confirm_image, coalesce(rules, sha256('')), rules_rank FROM service WHERE image IS NOT NULL;
INSERT INTO toolchains
SELECT name, image, version, sha256(image || int4send(rules)),
       jsonb_build_object('engine', name, 'image', encode(image, 'hex'), 'image_name', encode(image, 'hex'), 'rules', encode(version, 'hex'))
FROM engines, sha256(convert_to(rules::text, 'UTF8')) version;
INSERT INTO chosen_toolchains SELECT name, '', image, NULL, sha256(convert_to(rules::text, 'UTF8')), rules FROM engines;

DROP VIEW standing_results, valid_results, acceptances, published_failures, placed_results, active_checker, usable_checkers;
DROP FUNCTION current_checker, checker_for;
DROP TRIGGER only_forwards ON service;
DROP TABLE checkers, engines;
ALTER TABLE service DROP image, DROP confirm_image, DROP rules, DROP rules_rank;

CREATE TRIGGER only_forwards BEFORE UPDATE OF catalog ON service FOR EACH ROW
WHEN (coalesce(NEW.catalog -> 'format', '0') < OLD.catalog -> 'format') EXECUTE FUNCTION refuse_older_release();
CREATE TRIGGER only_forwards BEFORE UPDATE ON chosen_toolchains FOR EACH ROW
WHEN (NEW.rules <> OLD.rules AND NEW.rank <= OLD.rank) EXECUTE FUNCTION refuse_older_release();

ALTER TABLE results ALTER engine DROP DEFAULT,
    -- As `chosen_toolchains.name`.
    ADD image_name text NOT NULL DEFAULT '',
    -- The status that an acceptance shows, whether or not it counts.
    ADD gives text;
UPDATE results SET gives = CASE WHEN engine = 'unit-proof' THEN 'model-checked' WHEN engine = 'smt' THEN 'solver-checked'
                                WHEN claim = 'proves' THEN 'proved' WHEN claim = 'refutes' THEN 'refuted' ELSE claim END;
CREATE INDEX ON results (statement) WHERE claim <> 'proves' AND verdict = 'accepted';

-- Whether it is about the catalog's own code, and so never counts as proved.
ALTER TABLE statements ADD is_code boolean NOT NULL DEFAULT false;
UPDATE statements SET is_code = true WHERE kind IN ('unit-proof', 'smt');

-- Raised by each change to its statements' statuses. With `service.tables_version`, it tells when the tables change.
ALTER TABLE harnesses ADD changes bigint NOT NULL DEFAULT 0;

-- Each of a base branch's claims now says which status it shows. Within a string, a quote would be escaped.
UPDATE checks SET plan = replace(replace(replace(replace(replace(plan::text,
    '"refutes","bound":null},"engine":"rocq",', '"refutes","bound":null},"gives":"refuted","engine":"rocq",'),
    '},"engine":"rocq",', '},"gives":"proved","engine":"rocq",'),
    '},"engine":"runs",', '},"gives":"counterexample","engine":"runs",'),
    '},"engine":"unit-proof",', '},"gives":"model-checked","engine":"unit-proof",'),
    '},"engine":"smt",', '},"gives":"solver-checked","engine":"smt",')::json;

-- A step's command has another form now. Whoever waits for one of these asks for it again.
UPDATE steps SET state = 'cancelled', lease = NULL, finished_at = now() WHERE state IN ('queued', 'running');

-- Each image under its engine's active rules, together with the confirming image if there is one.
CREATE VIEW usable_toolchains AS
SELECT engine, name, main.image, main.image = chosen.image IS TRUE AS is_active, main.registered_at,
       coalesce(sha256(main.digest || confirming.digest), main.digest) AS digest,
       main.definition || jsonb_build_object('confirmed_by', confirming.definition) AS definition
FROM chosen_toolchains chosen
JOIN toolchains main USING (engine, rules)
LEFT JOIN LATERAL (SELECT digest, definition FROM toolchains
                   WHERE (engine, image, rules) = (chosen.engine, confirm_image, chosen.rules)) confirming ON true
WHERE confirm_image IS NULL OR confirming.digest IS NOT NULL;

-- The one that judges a problem. An image that is `previewed` stands in for its engine's usual one.
CREATE FUNCTION toolchain_for(engine text, name text, previewed bytea) RETURNS SETOF usable_toolchains LANGUAGE sql STABLE AS $$
    SELECT * FROM usable_toolchains WHERE (engine, name) = ($1, $2) AND (is_active OR name = '' AND image = $3) ORDER BY is_active LIMIT 1
$$;

-- What stands in `results.checker` for a verdict of that toolchain, or for want of any.
CREATE FUNCTION current_checker(engine text, name text, previewed bytea) RETURNS bytea LANGUAGE sql STABLE AS
$$ SELECT coalesce((SELECT digest FROM toolchain_for($1, $2, $3)), sha256('')) $$;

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
       sources = current_sources AND checker IN (SELECT digest FROM usable_toolchains WHERE is_active AND (engine, name) = (placed_results.engine, image_name))
           AS is_current
FROM placed_results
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

-- Whoever changes statuses takes one of these two first, and so sees what the one before committed. This is for a change of
-- the catalog or of a toolchain.
CREATE FUNCTION lock_all_statuses() RETURNS void LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(1, 0) $$;

-- Verdicts of other harnesses go on meanwhile, unless a finding may change and hold back the `whole_project`.
CREATE FUNCTION lock_statuses(harness text, whole_project boolean) RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock_shared(1, 0);
    SELECT CASE WHEN $2 THEN pg_advisory_xact_lock(2, project) ELSE pg_advisory_xact_lock_shared(2, project) END
    FROM hashtext(split_part($1, '/', 1)) project;
    SELECT pg_advisory_xact_lock(3, hashtext($1));
$$;

-- Brings the statuses of some statements into line with the verdicts. With each must come any whose counterexample settles it.
CREATE FUNCTION refresh_statements(ids text[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    UPDATE findings SET committed_at = now() WHERE committed_at IS NULL AND statement = ANY (ids) AND is_in_catalog(statement, content);
    WITH standing AS MATERIALIZED (
        SELECT project, harness, statement, submission, claim, status, bound, settles, proof, content, in_repository,
               catalog_status, decided_at, min(decided_at) OVER (PARTITION BY statement, claim) AS first_of_its_claim
        FROM standing_results WHERE statement = ANY (ids)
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
          AND subject = ANY (ids)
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
        WHERE statement = ANY (ids)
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
        FULL JOIN (SELECT id FROM statements WHERE id = ANY (ids) AND proof IS NOT NULL) settled USING (id)
    ),
    changed AS (
        UPDATE statements SET status = coalesce(wanted.status, catalog_status), proof = submission,
                              bound = wanted.bound, in_repository = wanted.in_repository
        FROM wanted
        WHERE statements.id = wanted.id
          AND (proof, statements.in_repository) IS DISTINCT FROM (submission, wanted.in_repository)
        RETURNING harness
    )
    UPDATE harnesses SET changes = changes + 1 WHERE id IN (TABLE changed);
END $$;

-- The same for whole harnesses, or for all with NULL.
CREATE OR REPLACE FUNCTION refresh_statuses(of_harnesses text[]) RETURNS void LANGUAGE sql AS $$
    SELECT refresh_statements(ARRAY(
        SELECT id FROM statements
        WHERE ($1 IS NULL OR harness = ANY ($1)) AND EXISTS (SELECT FROM submissions WHERE harness = statements.harness)))
$$;

-- The same for what one submission's verdicts can change. One more proof of what is proved changes nothing, and costs no search.
CREATE FUNCTION refresh_after(submission uuid, harness text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    disputed text[] := ARRAY(
        SELECT DISTINCT unnest(statement || settles) FROM results
        WHERE claim <> 'proves' AND verdict = 'accepted' AND statement > $2 || '/' AND statement < $2 || '0');
    touched text[] := ARRAY(
        SELECT id FROM results own JOIN statements shown ON id = statement
        WHERE own.submission = $1 AND own.status IS NOT NULL
          AND (revoked IS NOT NULL OR id = ANY (disputed) OR shown.status <> own.status OR catalog_status = 'witnessed-false'
               OR own.proof = shown.committed AND NOT in_repository OR rank_of_bound(own.bound) < rank_of_bound(shown.bound)));
BEGIN
    IF touched <> '{}' THEN
        PERFORM refresh_statements(CASE WHEN touched && disputed THEN touched || disputed ELSE touched END);
    END IF;
END $$;
