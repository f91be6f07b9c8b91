-- Each engine that has an image of its own, and does not run in the checker.
CREATE TABLE engines (
    name  text PRIMARY KEY,
    image bytea NOT NULL,
    -- The version of its checking rules.
    rules integer NOT NULL
);
INSERT INTO engines SELECT 'runs', runner, 1 FROM service WHERE runner IS NOT NULL;

DROP VIEW standing_results, valid_results;
DROP FUNCTION checker_for;
ALTER TABLE service DROP runner;

ALTER TABLE results
    ADD engine text NOT NULL DEFAULT 'rocq',
    -- The status that the verdict gives its statement, if it counts.
    ADD status text,
    ADD figures jsonb NOT NULL DEFAULT '{}';
UPDATE results SET engine = 'runs' WHERE claim = 'counterexample';
UPDATE results SET status = CASE claim WHEN 'proves' THEN 'proved' WHEN 'refutes' THEN 'refuted' ELSE claim END
WHERE verdict = 'accepted';

-- What stands in `results.checker`: the checker's digest, or that of an engine's own image and rules.
CREATE FUNCTION checker_for(engine text, checker bytea, image bytea, rules integer) RETURNS bytea LANGUAGE sql IMMUTABLE AS
$$ SELECT CASE $1 WHEN 'rocq' THEN $2 ELSE sha256(coalesce($3 || int4send($4), '')) END $$;

CREATE FUNCTION current_checker(engine text, checker bytea) RETURNS bytea LANGUAGE sql STABLE AS
$$ SELECT checker_for($1, $2, (SELECT image FROM engines WHERE name = $1), (SELECT rules FROM engines WHERE name = $1)) $$;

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
LEFT JOIN engines ON name = engine
WHERE checker = checker_for(engine, (SELECT digest FROM active_checker), engines.image, engines.rules);
