
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.steps (
    id bigint NOT NULL,
    key bytea NOT NULL,
    scope text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    harness text NOT NULL,
    kind text,
    subject text,
    image bytea,
    spec jsonb,
    limits jsonb,
    remaining_ms bigint DEFAULT 0 NOT NULL,
    memory bigint DEFAULT 0 NOT NULL,
    losses integer DEFAULT 0 NOT NULL,
    lease uuid,
    lease_until timestamp with time zone,
    worker text,
    outcome jsonb,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    priority integer DEFAULT 0 NOT NULL,
    lane text DEFAULT ''::text NOT NULL,
    trace text,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT steps_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'succeeded'::text, 'failed'::text, 'cancelled'::text, 'evicted'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='20000');

CREATE FUNCTION public.attempt(public.steps) RETURNS text
    LANGUAGE sql STABLE
    AS $_$ SELECT left(md5($1.key || convert_to($1.id || ' ' || extract(epoch FROM $1.started_at), 'UTF8')), 16) $_$;

CREATE TABLE public.results (
    submission uuid NOT NULL,
    statement text NOT NULL COLLATE pg_catalog."C",
    claim text NOT NULL,
    bound text,
    proof bytea NOT NULL,
    sources bytea NOT NULL,
    checker bytea,
    verdict text,
    reason text,
    axioms text[] DEFAULT '{}'::text[] NOT NULL,
    diagnostics jsonb DEFAULT '[]'::jsonb NOT NULL,
    screened boolean,
    settles text[] DEFAULT '{}'::text[] NOT NULL,
    evidence json,
    content bytea,
    decided_at timestamp with time zone,
    revoked text,
    published boolean DEFAULT false NOT NULL,
    engine text DEFAULT 'rocq'::text NOT NULL,
    status text,
    figures jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT results_verdict_check CHECK ((verdict = ANY (ARRAY['accepted'::text, 'rejected'::text, 'error'::text, 'cancelled'::text])))
);

CREATE FUNCTION public.basis(public.results) RETURNS text
    LANGUAGE sql STABLE
    AS $_$ SELECT encode(sha256($1.sources || $1.checker || convert_to($1.statement, 'UTF8')), 'hex') $_$;

CREATE FUNCTION public.checker_for(engine text, checker bytea, image bytea, rules integer) RETURNS bytea
    LANGUAGE sql IMMUTABLE
    AS $_$ SELECT CASE $1 WHEN 'rocq' THEN $2 ELSE sha256(coalesce($3 || int4send($4), '')) END $_$;

CREATE FUNCTION public.current_checker(engine text, checker bytea) RETURNS bytea
    LANGUAGE sql STABLE
    AS $_$ SELECT checker_for($1, $2, (SELECT image FROM engines WHERE name = $1), (SELECT rules FROM engines WHERE name = $1)) $_$;

CREATE FUNCTION public.digests_in(jsonb) RETURNS SETOF bytea
    LANGUAGE sql IMMUTABLE
    AS $_$ SELECT decode(found #>> '{}', 'hex') FROM jsonb_path_query($1, 'strict $.** ? (@ like_regex "^[0-9a-f]{64}$")') found $_$;

CREATE FUNCTION public.first_accepted(statement text, proof bytea) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $_$ SELECT min(decided_at) FROM results WHERE (statement, proof, verdict) = ($1, $2, 'accepted') $_$;

CREATE FUNCTION public.is_held_back(project text, harness text, statement text, proof bytea) RETURNS boolean
    LANGUAGE sql STABLE
    AS $_$
    SELECT EXISTS (SELECT FROM finding_states
                   WHERE project = $1 AND (holds_project OR harness = $2) AND state = 'private' AND created_at <= first_accepted($3, $4))
           AND NOT EXISTS (SELECT FROM results WHERE (statement, proof) = ($3, $4) AND published)
$_$;

CREATE FUNCTION public.is_in_catalog(statement text, content bytea) RETURNS boolean
    LANGUAGE sql STABLE
    AS $_$
    SELECT EXISTS (
        SELECT FROM statements WHERE id = $1 AND (counterexample = $2 OR EXISTS (
            SELECT FROM results WHERE (statement, content, proof, verdict) = ($1, $2, statements.committed, 'accepted'))))
$_$;

CREATE FUNCTION public.priority_name(integer) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$ SELECT (ARRAY['low', 'normal', 'high'])[$1 + 2] $_$;

CREATE FUNCTION public.rank_of_bound(text) RETURNS numeric
    LANGUAGE sql IMMUTABLE
    AS $_$ SELECT div(split_part($1, '/', 1)::numeric * 1e2000, split_part($1 || '/1', '/', 2)::numeric) $_$;

CREATE FUNCTION public.refresh_projects(of_harnesses text[]) RETURNS void
    LANGUAGE sql
    AS $_$
    SELECT refresh_statuses(ARRAY(
        SELECT named FROM (
            SELECT unnest($1)
            UNION SELECT harness FROM statements WHERE project IN (SELECT project FROM findings WHERE harness = ANY ($1))
        ) wanted (named)
        WHERE EXISTS (SELECT FROM submissions WHERE harness = named COLLATE "C")))
$_$;

CREATE FUNCTION public.refresh_statuses(of_harnesses text[]) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    AS $$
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

CREATE TABLE public._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);

CREATE TABLE public.checkers (
    image bytea NOT NULL,
    rules bytea NOT NULL,
    digest bytea NOT NULL,
    definition jsonb NOT NULL,
    registered_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.service (
    singleton boolean DEFAULT true NOT NULL,
    image bytea,
    confirm_image bytea,
    rules bytea,
    catalog jsonb,
    listing json,
    tables_version bigint DEFAULT 0 NOT NULL,
    sweep_began timestamp with time zone DEFAULT now() NOT NULL,
    retry_before timestamp with time zone DEFAULT now() NOT NULL,
    collected_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT service_singleton_check CHECK (singleton)
);

CREATE VIEW public.usable_checkers AS
 SELECT main.image,
    (main.image = service.image) AS is_active,
    COALESCE(sha256((main.digest || confirming.digest)), main.digest) AS digest,
    (main.definition || jsonb_build_object('confirmed_by', confirming.definition)) AS definition
   FROM ((public.service
     JOIN public.checkers main USING (rules))
     LEFT JOIN public.checkers confirming ON (((confirming.image = service.confirm_image) AND (confirming.rules = service.rules))))
  WHERE ((service.confirm_image IS NULL) OR (confirming.image IS NOT NULL));

CREATE VIEW public.active_checker AS
 SELECT usable_checkers.image,
    usable_checkers.is_active,
    usable_checkers.digest,
    usable_checkers.definition
   FROM public.usable_checkers
  WHERE usable_checkers.is_active;

CREATE TABLE public.alarms (
    id bigint NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    message text NOT NULL,
    raised_at timestamp with time zone DEFAULT now() NOT NULL,
    dismissed_at timestamp with time zone
);

ALTER TABLE public.alarms ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alarms_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.approvals (
    head text NOT NULL,
    account text NOT NULL,
    approved_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    account text NOT NULL,
    deed text NOT NULL,
    finding uuid
);

ALTER TABLE public.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.checks (
    id uuid NOT NULL,
    subject text NOT NULL,
    head text NOT NULL,
    plan json NOT NULL,
    submissions uuid[] NOT NULL,
    current boolean DEFAULT true NOT NULL,
    seen bytea NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    settled boolean DEFAULT false NOT NULL,
    run bigint,
    reported text,
    reported_at timestamp with time zone,
    tries integer DEFAULT 0 NOT NULL,
    retry_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.condemned_blobs (
    blob bytea NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.engines (
    name text NOT NULL,
    image bytea NOT NULL,
    rules integer NOT NULL
);

CREATE TABLE public.findings (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    statement text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL,
    harness text NOT NULL COLLATE pg_catalog."C",
    project text GENERATED ALWAYS AS (split_part(harness, '/'::text, 1)) STORED COLLATE pg_catalog."C",
    submission uuid NOT NULL,
    report jsonb NOT NULL,
    holds_project boolean DEFAULT true NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    published_at timestamp with time zone,
    committed_at timestamp with time zone
);

CREATE VIEW public.finding_states AS
 SELECT findings.id,
    findings.statement,
    findings.content,
    findings.harness,
    findings.project,
    findings.submission,
    findings.report,
    findings.holds_project,
    findings.created_at,
    findings.published_at,
    findings.committed_at,
    results.claim,
    results.proof,
        CASE
            WHEN (results.revoked IS NOT NULL) THEN 'revoked'::text
            WHEN (findings.published_at IS NOT NULL) THEN 'published'::text
            WHEN (findings.committed_at IS NOT NULL) THEN 'committed'::text
            ELSE 'private'::text
        END AS state
   FROM (public.findings
     JOIN public.results USING (submission, statement));

CREATE TABLE public.github_deliveries (
    digest bytea NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.github_pause (
    singleton boolean DEFAULT true NOT NULL,
    until timestamp with time zone NOT NULL,
    CONSTRAINT github_pause_singleton_check CHECK (singleton)
);

CREATE TABLE public.github_tasks (
    subject text NOT NULL,
    rerun boolean NOT NULL,
    version bigint DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.harnesses (
    id text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    sources bytea NOT NULL,
    builds json NOT NULL,
    definition json NOT NULL
);

CREATE TABLE public.input_sets (
    id bytea NOT NULL,
    definition jsonb NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.mail (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    harness text NOT NULL,
    finding uuid,
    problem text,
    problem_key bytea,
    state text DEFAULT 'waiting'::text NOT NULL,
    cause text,
    delivered_to text[] DEFAULT '{}'::text[] NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT mail_check CHECK (((problem IS NULL) <> (finding IS NULL))),
    CONSTRAINT mail_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'retrying'::text, 'held'::text, 'no_contact'::text, 'sent'::text])))
);

CREATE TABLE public.private_contacts (
    project text NOT NULL
);

CREATE TABLE public.statements (
    id text NOT NULL COLLATE pg_catalog."C",
    harness text NOT NULL COLLATE pg_catalog."C",
    project text NOT NULL COLLATE pg_catalog."C",
    "position" text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    facts json NOT NULL,
    catalog_status text NOT NULL,
    claimed_status text NOT NULL,
    committed bytea,
    refusal text,
    status text NOT NULL COLLATE pg_catalog."C",
    proof uuid,
    bound text,
    in_repository boolean DEFAULT false NOT NULL,
    counterexample bytea
);

CREATE TABLE public.submissions (
    id uuid NOT NULL,
    account text NOT NULL,
    scope text NOT NULL,
    purpose text NOT NULL,
    background boolean GENERATED ALWAYS AS ((purpose <> ALL (ARRAY['request'::text, 'pull_request'::text]))) STORED,
    quota integer,
    committed boolean NOT NULL,
    image bytea,
    harness text NOT NULL COLLATE pg_catalog."C",
    job jsonb NOT NULL,
    idempotency_key text,
    request bytea NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    lease uuid,
    lease_until timestamp with time zone,
    losses integer DEFAULT 0 NOT NULL,
    progress jsonb DEFAULT '{"done": 0, "total": 0, "cached": 0}'::jsonb NOT NULL,
    timing jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    priority integer DEFAULT 0 NOT NULL,
    started_at timestamp with time zone,
    expected_at timestamp with time zone,
    lane text GENERATED ALWAYS AS (
CASE
    WHEN (purpose = ANY (ARRAY['request'::text, 'pull_request'::text])) THEN ('account:'::text || account)
    ELSE purpose
END) STORED,
    trace text,
    CONSTRAINT submissions_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'done'::text])))
);

CREATE VIEW public.published_failures AS
 SELECT finding.harness,
    finding.statement,
    finding.submission,
    results.status,
    results.decided_at,
    finding.created_at AS found_at,
    (NOT (results.proof IS DISTINCT FROM statements.committed)) AS in_repository
   FROM ((((public.finding_states finding
     JOIN public.results USING (statement, content))
     JOIN public.submissions ON ((submissions.id = results.submission)))
     JOIN public.statements ON ((statements.id = finding.statement)))
     JOIN public.harnesses ON (((harnesses.id = finding.harness) AND (harnesses.sources = results.sources))))
  WHERE ((finding.state = 'published'::text) AND (results.verdict = 'rejected'::text) AND (submissions.purpose = ANY (ARRAY['request'::text, 'upkeep'::text, 'sweep'::text])) AND ((results.proof = statements.committed) OR ((results.proof = finding.proof) AND (NOT submissions.committed))));

CREATE TABLE public.revocations (
    content bytea NOT NULL,
    reason text NOT NULL
);

CREATE TABLE public.sessions (
    hash bytea NOT NULL,
    token bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE VIEW public.valid_results AS
 SELECT results.submission,
    results.statement,
    results.claim,
    results.bound,
    results.proof,
    results.sources,
    results.checker,
    results.verdict,
    results.reason,
    results.axioms,
    results.diagnostics,
    results.screened,
    results.settles,
    results.evidence,
    results.content,
    results.decided_at,
    results.revoked,
    results.published,
    results.engine,
    results.status,
    results.figures,
    submissions.account,
    submissions.committed,
    statements.harness,
    statements.project,
    statements.catalog_status,
    (NOT (results.proof IS DISTINCT FROM statements.committed)) AS in_repository
   FROM ((public.results
     JOIN public.submissions ON ((submissions.id = results.submission)))
     JOIN public.statements ON ((statements.id = results.statement)))
  WHERE ((results.verdict = 'accepted'::text) AND (results.revoked IS NULL) AND (submissions.purpose <> ALL (ARRAY['sweep'::text, 'pull_request'::text])) AND (statements.catalog_status <> ALL (ARRAY['withheld'::text, 'withdrawn'::text, 'model-gap'::text])) AND ((NOT submissions.committed) OR (results.proof = statements.committed)));

CREATE VIEW public.standing_results AS
 SELECT valid_results.submission,
    valid_results.statement,
    valid_results.claim,
    valid_results.bound,
    valid_results.proof,
    valid_results.sources,
    valid_results.checker,
    valid_results.verdict,
    valid_results.reason,
    valid_results.axioms,
    valid_results.diagnostics,
    valid_results.screened,
    valid_results.settles,
    valid_results.evidence,
    valid_results.content,
    valid_results.decided_at,
    valid_results.revoked,
    valid_results.published,
    valid_results.engine,
    valid_results.status,
    valid_results.figures,
    valid_results.account,
    valid_results.committed,
    valid_results.harness,
    valid_results.project,
    valid_results.catalog_status,
    valid_results.in_repository
   FROM ((public.valid_results
     JOIN public.harnesses ON (((harnesses.id = valid_results.harness) AND (harnesses.sources = valid_results.sources))))
     LEFT JOIN public.engines ON ((engines.name = valid_results.engine)))
  WHERE (valid_results.checker = public.checker_for(valid_results.engine, ( SELECT active_checker.digest
           FROM public.active_checker), engines.image, engines.rules));

ALTER TABLE public.steps ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.steps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.submission_steps (
    submission uuid NOT NULL,
    step bigint NOT NULL,
    waiting boolean DEFAULT true NOT NULL
);

CREATE TABLE public.tokens (
    id bigint NOT NULL,
    account text NOT NULL,
    role text NOT NULL,
    hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['contributor'::text, 'maintainer'::text])))
);

ALTER TABLE public.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.uploads (
    blob bytea NOT NULL,
    scope text NOT NULL,
    size bigint NOT NULL
);

CREATE TABLE public.workers (
    id uuid NOT NULL,
    name text NOT NULL,
    slots integer NOT NULL,
    memory bigint NOT NULL,
    alive_until timestamp with time zone NOT NULL,
    draining boolean DEFAULT false NOT NULL,
    trouble text
);

COPY public._sqlx_migrations (version, description, installed_on, success, checksum, execution_time) FROM stdin;
1	initial	2026-12-29 23:58:10.063817+00	t	\\x8cd50bbcb7b3d6fa1587de3f1a94c400cf6684e261a825d0cf71e012d45eb44ddeffefeba7ac5516322012f7cadce72b	184907891
2	github	2026-12-29 23:58:10.261768+00	t	\\x083b6b59b43a7ede72a615013d9c266f218d2a63d4a9d6d11b71c5c9a88162ec84d23e1f22a7dc925b2bc9ef4d9d8289	24202105
3	operations	2026-12-29 23:58:10.286344+00	t	\\x3c861fb3f00082d80644d01a38a4095effa16677a97ad265e80b7e05c2a1e405aac1b00ef6248f2aee3963ba36f0b22c	43546086
4	cluster	2026-12-29 23:58:10.330923+00	t	\\xf4d54021b1940eb1e394b22c7ea775493a9e97366ac0fa141ab76e24b8b47c599b7aa6d001a1cf3957bd9cb2f85e8301	63360408
5	engines	2026-12-29 23:58:10.395912+00	t	\\xb0c8e0b996452889c59253c8fefc88df4620ac06c45d08c814b34a01e28ad4628836f12f1a9812d313489a46412e8342	13415717
6	findings	2026-12-29 23:58:10.412356+00	t	\\xa7eef2b6aebae64555ccbe7936a352696e8ba2e8eaad89df8b4549e515707132062fb4bd9f55fdc697383aec05cd3546	57492173
\.

COPY public.alarms (id, kind, subject, message, raised_at, dismissed_at) FROM stdin;
\.

COPY public.approvals (head, account, approved_at) FROM stdin;
\.

COPY public.audit_log (id, at, account, deed, finding) FROM stdin;
1	2026-12-29 23:58:12.478213+00	(command line)	created a contributor's token for prover	\N
\.

COPY public.checkers (image, rules, digest, definition, registered_at) FROM stdin;
\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	\\x6acbab38a8019c468c539e89b5efc541fefbb344b1e1596b3479b2e2a2b306c6	\\x84ed338d138f85390b2cd443e848c54962a5db687fffa49a1d88db56f3e09987	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "rules": "6acbab38a8019c468c539e89b5efc541fefbb344b1e1596b3479b2e2a2b306c6", "screen": "cef917299e7ff6f9f9e06ad006a9ac7ad4970b3de3479515f169a0b8c04346af", "image_name": "proofhouse-checker:9.2", "confirmed_by": null, "rocq_version": "9.2.0"}	2026-12-29 23:58:11.786019+00
\.

COPY public.checks (id, subject, head, plan, submissions, current, seen, created_at, settled, run, reported, reported_at, tries, retry_at) FROM stdin;
\.

COPY public.condemned_blobs (blob, since) FROM stdin;
\.

COPY public.engines (name, image, rules) FROM stdin;
runs	\\xe1b59dbe4f1e947119f9c70e24c1ed47e3896dd12e7c8e23545920137a2d2d44	1
unit-proof	\\x8a76d1aef320157e005b360cd24a229aefbd0aef7d4b5d935c270e4658048702	1
smt	\\x2e0b43d1a1578d14b4a274f80a22af522722a34ae631753b1bf45adaadaf5899	1
\.

COPY public.findings (id, statement, content, harness, submission, report, holds_project, created_at, published_at, committed_at) FROM stdin;
\.

COPY public.github_deliveries (digest, received_at) FROM stdin;
\.

COPY public.github_pause (singleton, until) FROM stdin;
\.

COPY public.github_tasks (subject, rerun, version, failures, due_at) FROM stdin;
\.

COPY public.harnesses (id, digest, sources, builds, definition) FROM stdin;
numbers/facts	\\xdfb69b6e041f56663a3e5ce55d75469634fcdc2ca8dcb451f3fb57c9aa24b450	\\xd0f4982325529efd10acc90917ce15a68bdfbf347bb568bb4b2b141c723eb64e	{"published":0,"withheld":0}	{"id":"numbers/facts","sources":{"namespace":"Controls","files":{"projects/numbers/facts/Statements.v":"5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2"},"dune_project":null,"binaries":{},"allowed_axioms":"de5c9490dddff8ec7cd7ad86d9329f7e59541968502916748d59d70be05eaf63"},"builds":{"published":0,"withheld":0},"programs":{},"statements":[{"id":"numbers/facts/has_witness","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null},{"id":"numbers/facts/power_of_two","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null},{"id":"numbers/facts/square_nonnegative","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null},{"id":"numbers/facts/zero_is_one","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null}],"proofs":{},"committed":{}}
\.

COPY public.input_sets (id, definition, used_at) FROM stdin;
\\x0289055833afee27cb797123147a227910300b30f6ee9477e0913d257b3128f7	{"files": {"Controls/numbers/facts/Statements.v": "5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2"}, "includes": []}	2026-12-29 23:58:12.61982+00
\\x810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9	{"files": {"Controls/numbers/facts/Statements.vo": "eb273dd1c67e460df3038b48bde74b4e5ccdec3515fbc58acb8985885ee241fb"}, "includes": []}	2026-12-29 23:58:15.32566+00
\\xe898fb37357d315d2d6200d40a8acda3f14f1f1842797de592d571dac6237399	{"files": {"Controls/Proofs/numbers/facts/zero_is_one/Proof.v": "1f08d0c8693c9403e0f6b9c45b7633d29ae21adbc0d461644fbc964a7445a79d"}, "includes": ["810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:17.39371+00
\\x2dadec7436c8b5bca11d722982899696d1ea1eac813073ab30e7ed549da72f81	{"files": {"Controls/Proofs/numbers/facts/zero_is_one/Proof.vo": "1cf84b4e368ba51edee4f8e5dbfc3dcebe452b6d6911e1bdf54fbc1583ab93d6"}, "includes": ["810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:19.638358+00
\\x66162283ac7ebbc158ac08bd10e1b167fd22357ab9e2bd2310f3d13f46aa290b	{"files": {".proofhouse/screen": "cef917299e7ff6f9f9e06ad006a9ac7ad4970b3de3479515f169a0b8c04346af"}, "includes": ["2dadec7436c8b5bca11d722982899696d1ea1eac813073ab30e7ed549da72f81"]}	2026-12-29 23:58:19.638358+00
\\x7143667c66a49408ab71069ccd7e90eea79a4f03afef9aeb4f59cab5b28982c3	{"files": {}, "includes": ["2dadec7436c8b5bca11d722982899696d1ea1eac813073ab30e7ed549da72f81", "810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:19.638358+00
\\x59cc6acbc76c1e322f4e29a294bd44d5dcb3594c65959597aad8a362fae61ec1	{"files": {"Controls/Proofs/numbers/facts/has_witness/Proof.v": "0ddf954434a7f3acc5c0ccc57a198dfcd039f26b794675d2fe3c1e79303ac592"}, "includes": ["810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:26.098653+00
\\x0e034f20043c711189c5f1616e142de1064b1c4e5f7d8a829eae5252828b9f6d	{"files": {}, "includes": ["364adc2f05aa7ef4c316a4121d1b7675b81f43c0a1355148ebc00798f00f7d00", "810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:27.807436+00
\\x364adc2f05aa7ef4c316a4121d1b7675b81f43c0a1355148ebc00798f00f7d00	{"files": {"Controls/Proofs/numbers/facts/has_witness/Proof.vo": "a4a6161f351397522cc54b3b64ebd590be004ef3365206de3aea3899b9777c8e"}, "includes": ["810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:27.807436+00
\\x75400b89189fbcaf9b68060a68ed009b501196174302391c159d2f9bb7363946	{"files": {".proofhouse/screen": "cef917299e7ff6f9f9e06ad006a9ac7ad4970b3de3479515f169a0b8c04346af"}, "includes": ["364adc2f05aa7ef4c316a4121d1b7675b81f43c0a1355148ebc00798f00f7d00"]}	2026-12-29 23:58:27.807436+00
\\x90c95d17fdfe4a66766b412d17bcf6fd1c926d3a51c1fc01db5a6c87eae85085	{"files": {"Controls/Proofs/numbers/facts/power_of_two/Proof.v": "80e339ef3b64df1b4c7e77bb88970f9aed27891d040cd8d9aba257167126ba5b"}, "includes": ["810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9"]}	2026-12-29 23:58:32.947848+00
\.

COPY public.mail (id, harness, finding, problem, problem_key, state, cause, delivered_to, created_at, due_at) FROM stdin;
\.

COPY public.private_contacts (project) FROM stdin;
\.

COPY public.results (submission, statement, claim, bound, proof, sources, checker, verdict, reason, axioms, diagnostics, screened, settles, evidence, content, decided_at, revoked, published, engine, status, figures) FROM stdin;
97b7715e-3882-4475-9893-420771f73c09	numbers/facts/zero_is_one	proves	\N	\\x221d72bfd7ada21c46d52391a1b2a486d35eec3623131b0e7683bf2f762eb1fc	\\xd0f4982325529efd10acc90917ce15a68bdfbf347bb568bb4b2b141c723eb64e	\\x84ed338d138f85390b2cd443e848c54962a5db687fffa49a1d88db56f3e09987	accepted	\N	{}	[]	t	{}	{"library":[],"kept":{},"checker":{"image":"f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115","image_name":"proofhouse-checker:9.2","rocq_version":"9.2.0","rules":"6acbab38a8019c468c539e89b5efc541fefbb344b1e1596b3479b2e2a2b306c6","screen":"cef917299e7ff6f9f9e06ad006a9ac7ad4970b3de3479515f169a0b8c04346af","confirmed_by":null},"open_kernel_bugs":[22021,22763,22376,22380,22378,22772,22651,22930,13439,16891,22409,21825]}	\\x8b3df5dd82ec56f90d2edf23fc6d5113a630247bbd315196c922eaa4c37314c3	2026-12-29 23:58:23.509839+00	\N	t	rocq	proved	{}
12f4f6e6-ee15-426e-a525-4e58f2535843	numbers/facts/has_witness	proves	\N	\\xeffb868316a4e2bfc6a8913ea8621d52e5a3ccc5b3f35031397f3ad3cb567c30	\\xd0f4982325529efd10acc90917ce15a68bdfbf347bb568bb4b2b141c723eb64e	\\x84ed338d138f85390b2cd443e848c54962a5db687fffa49a1d88db56f3e09987	accepted	\N	{Stdlib.Logic.Classical_Prop.classic}	[]	t	{}	{"library":[],"kept":{},"checker":{"image":"f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115","image_name":"proofhouse-checker:9.2","rocq_version":"9.2.0","rules":"6acbab38a8019c468c539e89b5efc541fefbb344b1e1596b3479b2e2a2b306c6","screen":"cef917299e7ff6f9f9e06ad006a9ac7ad4970b3de3479515f169a0b8c04346af","confirmed_by":null},"open_kernel_bugs":[22021,22763,22376,22380,22378,22772,22651,22930,13439,16891,22409,21825]}	\\x23a043ef358d402f9717f5d67be75be3126d424762a924426b54bc5b6312aa71	2026-12-29 23:58:30.576106+00	\N	t	rocq	proved	{}
e2db00fb-816e-4a93-ac19-2070215dbb5b	numbers/facts/power_of_two	proves	\N	\\xa60270015858b345610040f64b3f4e528cd91f43e9027b3c6aa01afa99574c31	\\xd0f4982325529efd10acc90917ce15a68bdfbf347bb568bb4b2b141c723eb64e	\N	\N	\N	{}	[]	\N	{}	\N	\N	\N	\N	f	rocq	\N	{}
\.

COPY public.revocations (content, reason) FROM stdin;
\.

COPY public.service (singleton, image, confirm_image, rules, catalog, listing, tables_version, sweep_began, retry_before, collected_at) FROM stdin;
t	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	\N	\\x6acbab38a8019c468c539e89b5efc541fefbb344b1e1596b3479b2e2a2b306c6	{"error": null, "image": null, "commit": null, "layout": null, "listing": "6a961966cbd0b7daa1095d906e01f4d6bc408d086712b1557b444c5441d22c00", "problems": []}	{"proofs_heading":null,"status_heading":null,"projects":{"numbers":{"language":null,"status":null,"targets":null,"has_api_driver":false,"archive":null}}}	3	2026-12-29 23:58:10.063817+00	2026-12-29 23:58:12.031293+00	2026-12-29 23:58:10.330923+00
\.

COPY public.sessions (hash, token, expires_at) FROM stdin;
\.

COPY public.statements (id, harness, project, "position", kind, facts, catalog_status, claimed_status, committed, refusal, status, proof, bound, in_repository, counterexample) FROM stdin;
numbers/facts/power_of_two	numbers/facts	numbers	numbers!facts!000001	general	{"id":"numbers/facts/power_of_two","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null}	open	open	\N	\N	open	\N	\N	f	\N
numbers/facts/square_nonnegative	numbers/facts	numbers	numbers!facts!000002	general	{"id":"numbers/facts/square_nonnegative","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null}	open	open	\N	\N	open	\N	\N	f	\N
numbers/facts/zero_is_one	numbers/facts	numbers	numbers!facts!000003	general	{"id":"numbers/facts/zero_is_one","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null}	open	open	\N	\N	proved	97b7715e-3882-4475-9893-420771f73c09	\N	f	\N
numbers/facts/has_witness	numbers/facts	numbers	numbers!facts!000000	general	{"id":"numbers/facts/has_witness","kind":"general","status":"open","detail":null,"builds":[],"reading":null,"exits":null,"budgets":null,"abort_is_signal":false,"revision":1,"fingerprint":null}	open	open	\N	\N	proved	12f4f6e6-ee15-426e-a525-4e58f2535843	\N	f	\N
\.

COPY public.steps (id, key, scope, state, harness, kind, subject, image, spec, limits, remaining_ms, memory, losses, lease, lease_until, worker, outcome, started_at, finished_at, priority, lane, trace, used_at) FROM stdin;
2	\\x59c5ea5159f6aa65a6a172ebe5c8e77829660f91294c864520a6ed00332b3ddb	public	succeeded	numbers/facts	statements	numbers/facts/zero_is_one	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.numbers.facts.Statements.\\n\\nDefinition goal : Prop := @Controls.numbers.facts.Statements.zero_is_one.\\nSet Printing All. Set Printing Fully Qualified. Unset Printing Universes.\\nSet Printing Width 1000000. Set Printing Depth 1000000.\\nRedirect \\"/tmp/assumptions\\" Print Assumptions Proofhouse'.Wrapper.goal.\\n"}, "inputs": "810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat /tmp/assumptions.out >/out/assumptions\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file", "assumptions": "file"}, "arguments": [], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	31536000000	0	0	\N	2026-12-29 23:58:25.08039+00	worker-1	{"log": null, "usage": {"duration_ms": 1986, "peak_memory_bytes": 179691520}, "ending": {"succeeded": {"outputs": {"context": "26d278cdd7c7435e247bd10e60591d9a35be7244ec91aa6fc192db4a346eb9d4", "assumptions": "188ff29b8a0705f491438ebf47623e533fe60658944f3f1f58e1f9b5badb1bcf"}}}}	2026-12-29 23:58:15.33369+00	2026-12-29 23:58:17.378381+00	0	account:prover	\N	2026-12-29 23:58:15.32566+00
1	\\xb8f56f08b426d3f95f758885d443983448d3e79755705b9f7e2804171296d40c	public	succeeded	numbers/facts	statements	numbers/facts	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {}, "inputs": "0289055833afee27cb797123147a227910300b30f6ee9477e0913d257b3128f7", "script": "cp -R Controls /tmp/ && cd /tmp && mkdir -p Controls/Core Controls/numbers/facts\\nfor file; do rocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -R Controls/Core Controls.Core -R Controls/numbers/facts Controls.numbers.facts \\"$file\\"; done\\nfind Controls -name '*.vo' | tar -cf /out/built -T -", "outputs": {"built": "tree"}, "arguments": ["Controls/numbers/facts/Statements.v"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	31536000000	0	0	\N	2026-12-29 23:58:23.055105+00	worker-1	{"log": null, "usage": {"duration_ms": 2614, "peak_memory_bytes": 179859456}, "ending": {"succeeded": {"outputs": {"built/Controls/numbers/facts/Statements.vo": "eb273dd1c67e460df3038b48bde74b4e5ccdec3515fbc58acb8985885ee241fb"}}}}	2026-12-29 23:58:12.629759+00	2026-12-29 23:58:15.318087+00	0	account:prover	\N	2026-12-29 23:58:12.61982+00
6	\\x428f9a01d0afd31bcc833c335aa89ffb7a6b8e6888b4d14ae5bc1a5309fefddc	account:prover	succeeded	numbers/facts	\N	\N	\N	\N	\N	0	0	0	\N	\N	\N	{"log": null, "usage": {"duration_ms": 0, "peak_memory_bytes": 0}, "ending": {"succeeded": {"outputs": {}}}}	\N	2026-12-29 23:58:22.211738+00	0		\N	2026-12-29 23:58:22.211738+00
11	\\x78b0ec1c9a3ac69361f5f80897d3804f3641b02c8de89a2a812ff82aef85037b	account:prover	succeeded	numbers/facts	\N	\N	\N	\N	\N	0	0	0	\N	\N	\N	{"log": null, "usage": {"duration_ms": 0, "peak_memory_bytes": 0}, "ending": {"succeeded": {"outputs": {}}}}	\N	2026-12-29 23:58:29.454293+00	0		\N	2026-12-29 23:58:29.454293+00
12	\\xbf6458342a8a282a61ce69bce810de6b33bac872047e339469a83339824ebff1	public	succeeded	numbers/facts	statements	numbers/facts/power_of_two	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.numbers.facts.Statements.\\n\\nDefinition goal : Prop := @Controls.numbers.facts.Statements.power_of_two.\\nSet Printing All. Set Printing Fully Qualified. Unset Printing Universes.\\nSet Printing Width 1000000. Set Printing Depth 1000000.\\nRedirect \\"/tmp/assumptions\\" Print Assumptions Proofhouse'.Wrapper.goal.\\n"}, "inputs": "810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat /tmp/assumptions.out >/out/assumptions\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file", "assumptions": "file"}, "arguments": [], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	31536000000	0	0	\N	2026-12-29 23:58:40.226925+00	worker-1	{"log": null, "usage": {"duration_ms": 1772, "peak_memory_bytes": 179679232}, "ending": {"succeeded": {"outputs": {"context": "26d278cdd7c7435e247bd10e60591d9a35be7244ec91aa6fc192db4a346eb9d4", "assumptions": "188ff29b8a0705f491438ebf47623e533fe60658944f3f1f58e1f9b5badb1bcf"}}}}	2026-12-29 23:58:31.144724+00	2026-12-29 23:58:32.942501+00	0	account:prover	\N	2026-12-29 23:58:31.143454+00
4	\\x8b399edb3dd06b6d483ac87692f674c80fc4c93eb66e69bbcc29e2a2d7a4ec6c	account:prover	succeeded	numbers/facts	judge	numbers/facts/zero_is_one	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.numbers.facts.Statements.\\n\\nDefinition goal : Prop := @Controls.numbers.facts.Statements.zero_is_one.\\nRequire Controls.Proofs.numbers.facts.zero_is_one.Proof.\\nUnset Default Timeout. Set Warnings \\"-all\\". Set Debug \\"-all\\".\\nSet Guard Checking. Set Positivity Checking. Set Universe Checking.\\nUnset Definitional UIP. Unset Program Mode. Unset Universe Polymorphism.\\nRegister Controls.Proofs.numbers.facts.zero_is_one.Proof.zero_is_one_holds as proofhouse.theorem.\\nDefinition certified : @Proofhouse'.Wrapper.goal := @Controls.Proofs.numbers.facts.zero_is_one.Proof.zero_is_one_holds.\\nSet Printing All. Set Printing Fully Qualified. Unset Printing Universes.\\nSet Printing Width 1000000. Set Printing Depth 1000000.\\nRedirect \\"/tmp/assumptions\\" Print Assumptions Proofhouse'.Wrapper.certified.\\n"}, "inputs": "7143667c66a49408ab71069ccd7e90eea79a4f03afef9aeb4f59cab5b28982c3", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat /tmp/assumptions.out >/out/assumptions\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file", "assumptions": "file"}, "arguments": [], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	1000	224696320	0	\N	2026-12-29 23:58:31.157844+00	worker-1	{"log": null, "usage": {"duration_ms": 3716, "peak_memory_bytes": 179695616}, "ending": {"succeeded": {"outputs": {"context": "26d278cdd7c7435e247bd10e60591d9a35be7244ec91aa6fc192db4a346eb9d4", "assumptions": "188ff29b8a0705f491438ebf47623e533fe60658944f3f1f58e1f9b5badb1bcf"}}}}	2026-12-29 23:58:19.640354+00	2026-12-29 23:58:23.481782+00	0	account:prover	\N	2026-12-29 23:58:19.638358+00
3	\\xde01943f2297c2f96cc0b2cef0a06efdeba38f98d7f784bf6b81e2778bc86c66	account:prover	succeeded	numbers/facts	compile	zero_is_one/Proof.v	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {}, "inputs": "e898fb37357d315d2d6200d40a8acda3f14f1f1842797de592d571dac6237399", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -Q /in/Controls Controls -R \\"$1\\" \\"$2\\" -Q /tmp/out \\"$3\\" -o \\"/tmp/out/$4.vo\\" \\"$5\\" || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat \\"/tmp/out/$4.vo\\" >/out/vo", "outputs": {"vo": "file"}, "arguments": ["/in/Controls/Proofs/numbers/facts/zero_is_one", "Controls.Proofs.numbers.facts.zero_is_one", "Controls.Proofs.numbers.facts.zero_is_one", "Proof", "/in/Controls/Proofs/numbers/facts/zero_is_one/Proof.v"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	1440	0	0	\N	2026-12-29 23:58:27.090974+00	worker-1	{"log": null, "usage": {"duration_ms": 2212, "peak_memory_bytes": 179757056}, "ending": {"succeeded": {"outputs": {"vo": "1cf84b4e368ba51edee4f8e5dbfc3dcebe452b6d6911e1bdf54fbc1583ab93d6"}}}}	2026-12-29 23:58:17.395989+00	2026-12-29 23:58:19.636007+00	0	account:prover	\N	2026-12-29 23:58:17.39371+00
9	\\x8029a17a715f3da1cea25ee628840239f0dd2e433149f8029628ffc6022f4e02	account:prover	succeeded	numbers/facts	judge	numbers/facts/has_witness	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.numbers.facts.Statements.\\n\\nDefinition goal : Prop := @Controls.numbers.facts.Statements.has_witness.\\nRequire Controls.Proofs.numbers.facts.has_witness.Proof.\\nUnset Default Timeout. Set Warnings \\"-all\\". Set Debug \\"-all\\".\\nSet Guard Checking. Set Positivity Checking. Set Universe Checking.\\nUnset Definitional UIP. Unset Program Mode. Unset Universe Polymorphism.\\nRegister Controls.Proofs.numbers.facts.has_witness.Proof.has_witness_holds as proofhouse.theorem.\\nDefinition certified : @Proofhouse'.Wrapper.goal := @Controls.Proofs.numbers.facts.has_witness.Proof.has_witness_holds.\\nSet Printing All. Set Printing Fully Qualified. Unset Printing Universes.\\nSet Printing Width 1000000. Set Printing Depth 1000000.\\nRedirect \\"/tmp/assumptions\\" Print Assumptions Proofhouse'.Wrapper.certified.\\n"}, "inputs": "0e034f20043c711189c5f1616e142de1064b1c4e5f7d8a829eae5252828b9f6d", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat /tmp/assumptions.out >/out/assumptions\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file", "assumptions": "file"}, "arguments": [], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	1000	226186240	0	\N	2026-12-29 23:58:38.221805+00	worker-1	{"log": null, "usage": {"duration_ms": 2712, "peak_memory_bytes": 180748288}, "ending": {"succeeded": {"outputs": {"context": "7c1bb4750e1fb9c9ec43cbf830953043f217cd6645cd0530c0beb7f91d1e03d8", "assumptions": "083fa195e31fddeb302460f0f764e94963e24cc440559ad92521b8c73f076bc3"}}}}	2026-12-29 23:58:27.808467+00	2026-12-29 23:58:30.575028+00	0	account:prover	\N	2026-12-29 23:58:27.807436+00
5	\\xfac4eda8ed5ad63e528c5ce5742ed4541929683785292281aeb4af4876ec0bf6	account:prover	succeeded	numbers/facts	recheck	zero_is_one/Proof.v	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.Proofs.numbers.facts.zero_is_one.Proof.\\n"}, "inputs": "66162283ac7ebbc158ac08bd10e1b167fd22357ab9e2bd2310f3d13f46aa290b", "script": "printf '%s\\\\n' \\"$@\\" | sed -n '/^-norec$/!{ y|.|/|; s|$|.vo|p; }' | xargs -d '\\\\n' .proofhouse/screen >/tmp/shapes\\nif [ -s /tmp/shapes ]; then cat /tmp/shapes; exit 73; fi\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls \\"$@\\" >/tmp/context 2>&1 || status=$?\\nif [ $status != 0 ] && grep -q 'Validation failed' /tmp/context; then\\nmkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls \\"$@\\" -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\nfi\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file"}, "arguments": ["-norec", "Controls.Proofs.numbers.facts.zero_is_one.Proof"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	0	224696320	0	\N	2026-12-29 23:58:30.133119+00	worker-1	{"log": null, "usage": {"duration_ms": 2201, "peak_memory_bytes": 132124672}, "ending": {"succeeded": {"outputs": {"context": "26d278cdd7c7435e247bd10e60591d9a35be7244ec91aa6fc192db4a346eb9d4"}}}}	2026-12-29 23:58:19.640963+00	2026-12-29 23:58:22.17175+00	0	account:prover	\N	2026-12-29 23:58:19.638358+00
7	\\xb79380ca95feedde8e5c25453e867505161ae0e086ba971bf6ac0dd14debc9fa	public	succeeded	numbers/facts	statements	numbers/facts/has_witness	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.numbers.facts.Statements.\\n\\nDefinition goal : Prop := @Controls.numbers.facts.Statements.has_witness.\\nSet Printing All. Set Printing Fully Qualified. Unset Printing Universes.\\nSet Printing Width 1000000. Set Printing Depth 1000000.\\nRedirect \\"/tmp/assumptions\\" Print Assumptions Proofhouse'.Wrapper.goal.\\n"}, "inputs": "810d7e0ec3ba4389daf798b6a8ad5f92426e1fb1830acb862a2adb6e9cf47cd9", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat /tmp/assumptions.out >/out/assumptions\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file", "assumptions": "file"}, "arguments": [], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	31536000000	0	0	\N	2026-12-29 23:58:33.189831+00	worker-1	{"log": null, "usage": {"duration_ms": 2338, "peak_memory_bytes": 179785728}, "ending": {"succeeded": {"outputs": {"context": "26d278cdd7c7435e247bd10e60591d9a35be7244ec91aa6fc192db4a346eb9d4", "assumptions": "188ff29b8a0705f491438ebf47623e533fe60658944f3f1f58e1f9b5badb1bcf"}}}}	2026-12-29 23:58:23.686002+00	2026-12-29 23:58:26.095336+00	0	account:prover	\N	2026-12-29 23:58:23.684411+00
8	\\x16d0470cbdb244c29fb88b1e49633ced12c012a169005c16c15964b7b1a79bd5	account:prover	succeeded	numbers/facts	compile	has_witness/Proof.v	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {}, "inputs": "59cc6acbc76c1e322f4e29a294bd44d5dcb3594c65959597aad8a362fae61ec1", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -Q /in/Controls Controls -R \\"$1\\" \\"$2\\" -Q /tmp/out \\"$3\\" -o \\"/tmp/out/$4.vo\\" \\"$5\\" || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat \\"/tmp/out/$4.vo\\" >/out/vo", "outputs": {"vo": "file"}, "arguments": ["/in/Controls/Proofs/numbers/facts/has_witness", "Controls.Proofs.numbers.facts.has_witness", "Controls.Proofs.numbers.facts.has_witness", "Proof", "/in/Controls/Proofs/numbers/facts/has_witness/Proof.v"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	1414	0	0	\N	2026-12-29 23:58:35.205746+00	worker-1	{"log": null, "usage": {"duration_ms": 1575, "peak_memory_bytes": 180948992}, "ending": {"succeeded": {"outputs": {"vo": "a4a6161f351397522cc54b3b64ebd590be004ef3365206de3aea3899b9777c8e"}}}}	2026-12-29 23:58:26.103215+00	2026-12-29 23:58:27.801762+00	0	account:prover	\N	2026-12-29 23:58:26.098653+00
13	\\xbd69a28dbe7f3bc46ee3d47b7641c51e55fd16600b4442e917838c6e2a68b1c7	account:prover	running	numbers/facts	compile	power_of_two/Proof.v	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {}, "inputs": "90c95d17fdfe4a66766b412d17bcf6fd1c926d3a51c1fc01db5a6c87eae85085", "script": "mkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -Q /in/Controls Controls -R \\"$1\\" \\"$2\\" -Q /tmp/out \\"$3\\" -o \\"/tmp/out/$4.vo\\" \\"$5\\" || case $? in 1 | 129) exit 71 ;; 153) exit 74 ;; *) exit ;; esac\\ncat \\"/tmp/out/$4.vo\\" >/out/vo", "outputs": {"vo": "file"}, "arguments": ["/in/Controls/Proofs/numbers/facts/power_of_two", "Controls.Proofs.numbers.facts.power_of_two", "Controls.Proofs.numbers.facts.power_of_two", "Proof", "/in/Controls/Proofs/numbers/facts/power_of_two/Proof.v"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	1411	0	0	4f92fea2-d3ab-4427-8534-92716f05cd5d	2026-12-29 23:58:41.243739+00	worker-1	\N	2026-12-29 23:58:32.949843+00	\N	0	account:prover	\N	2026-12-29 23:58:32.947848+00
10	\\xbf10e4f5bd4665befe261b03f21086f96a64c10ea28bdf48ac52f92321802773	account:prover	succeeded	numbers/facts	recheck	has_witness/Proof.v	\\xf093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115	{"image": "f093f7f5ad5dc0352eef3e25a21a6d107e49f79f03832fd5254c81166f708115", "texts": {".proofhouse/Wrapper.v": "Require Controls.Proofs.numbers.facts.has_witness.Proof.\\n"}, "inputs": "75400b89189fbcaf9b68060a68ed009b501196174302391c159d2f9bb7363946", "script": "printf '%s\\\\n' \\"$@\\" | sed -n '/^-norec$/!{ y|.|/|; s|$|.vo|p; }' | xargs -d '\\\\n' .proofhouse/screen >/tmp/shapes\\nif [ -s /tmp/shapes ]; then cat /tmp/shapes; exit 73; fi\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls \\"$@\\" >/tmp/context 2>&1 || status=$?\\nif [ $status != 0 ] && grep -q 'Validation failed' /tmp/context; then\\nmkdir /tmp/out\\nrocq compile -q -noglob -w -deprecated-native-compiler-option -native-compiler no -w -all -Q /in/Controls Controls -Q /tmp/out \\"Proofhouse'\\" -o /tmp/out/Wrapper.vo .proofhouse/Wrapper.v\\nstatus=0; rocq check -silent -o -bytecode-compiler yes -Q /in/Controls Controls \\"$@\\" -Q /tmp/out \\"Proofhouse'\\" -norec \\"Proofhouse'.Wrapper\\" >/tmp/context 2>&1 || status=$?\\nfi\\n[ $status = 0 ] || { tail -c 100000 /tmp/context; (exit $status) || case $? in 1 | 129) exit 72 ;; 153) exit 74 ;; *) exit ;; esac; }\\ncat /tmp/context >/out/context", "outputs": {"context": "file"}, "arguments": ["-norec", "Controls.Proofs.numbers.facts.has_witness.Proof"], "environment": {"OCAMLRUNPARAM": "s=4M,o=200"}}	{"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}	0	226186240	0	\N	2026-12-29 23:58:37.214948+00	worker-1	{"log": null, "usage": {"duration_ms": 1586, "peak_memory_bytes": 133050368}, "ending": {"succeeded": {"outputs": {"context": "7c1bb4750e1fb9c9ec43cbf830953043f217cd6645cd0530c0beb7f91d1e03d8"}}}}	2026-12-29 23:58:27.809234+00	2026-12-29 23:58:29.448048+00	0	account:prover	\N	2026-12-29 23:58:27.807436+00
\.

COPY public.submission_steps (submission, step, waiting) FROM stdin;
97b7715e-3882-4475-9893-420771f73c09	1	t
97b7715e-3882-4475-9893-420771f73c09	2	t
97b7715e-3882-4475-9893-420771f73c09	3	t
97b7715e-3882-4475-9893-420771f73c09	4	t
97b7715e-3882-4475-9893-420771f73c09	5	t
12f4f6e6-ee15-426e-a525-4e58f2535843	7	t
12f4f6e6-ee15-426e-a525-4e58f2535843	8	t
12f4f6e6-ee15-426e-a525-4e58f2535843	9	t
12f4f6e6-ee15-426e-a525-4e58f2535843	10	t
e2db00fb-816e-4a93-ac19-2070215dbb5b	12	t
e2db00fb-816e-4a93-ac19-2070215dbb5b	13	t
\.

COPY public.submissions (id, account, scope, purpose, quota, committed, image, harness, job, idempotency_key, request, state, lease, lease_until, losses, progress, timing, created_at, finished_at, priority, started_at, expected_at, trace) FROM stdin;
97b7715e-3882-4475-9893-420771f73c09	prover	account:prover	request	\N	f	\N	numbers/facts	{"files": {"zero_is_one/Proof.v": "1f08d0c8693c9403e0f6b9c45b7633d29ae21adbc0d461644fbc964a7445a79d", "zero_is_one/proof.yaml": "658f53c61857e3e7caf85d34b4e30a89c3a0f5ece372f98b5a78c57db502b078"}, "builds": {"zero_is_one": []}, "claims": [{"kind": "proves", "bound": null, "statement": "numbers/facts/zero_is_one"}], "layout": "top_level", "policy": {"lint": true, "limits": {"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}, "total_time": null}, "harness": "numbers/facts", "sources": {"files": {"projects/numbers/facts/Statements.v": "5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2"}, "binaries": {}, "namespace": "Controls", "dune_project": null, "allowed_axioms": "de5c9490dddff8ec7cd7ad86d9329f7e59541968502916748d59d70be05eaf63"}, "targets": {}, "binaries": {}, "obstacle": null}	\N	\\xa05731f4e08d646bc20ca7d3feccb549dbac636a272111915c7ac5de9249bc62	done	\N	2026-12-29 23:58:31.157844+00	0	{"done": 3, "total": 3, "cached": 0}	{"judge_ms": 3716, "compile_ms": 2212, "recheck_ms": 2201, "files_cached": 0, "critical_path": [{"kind": "compile", "subject": "zero_is_one/Proof.v", "duration_ms": 2212, "peak_memory_bytes": 179757056}, {"kind": "judge", "subject": "numbers/facts/zero_is_one", "duration_ms": 3716, "peak_memory_bytes": 179695616}], "slowest_files": [{"kind": "compile", "subject": "zero_is_one/Proof.v", "duration_ms": 2212, "peak_memory_bytes": 179757056}], "files_compiled": 1, "peak_memory_bytes": 179757056}	2026-12-29 23:58:12.591213+00	2026-12-29 23:58:23.509839+00	0	2026-12-29 23:58:12.605312+00	2026-12-29 23:58:24.213804+00	\N
e2db00fb-816e-4a93-ac19-2070215dbb5b	prover	account:prover	request	\N	f	\N	numbers/facts	{"files": {"power_of_two/Proof.v": "80e339ef3b64df1b4c7e77bb88970f9aed27891d040cd8d9aba257167126ba5b", "power_of_two/proof.yaml": "a72ef1b18f18e91f6676b672fb817d3ab63e5123d651492ae3bc58d11fea0def"}, "builds": {"power_of_two": []}, "claims": [{"kind": "proves", "bound": null, "statement": "numbers/facts/power_of_two"}], "layout": "top_level", "policy": {"lint": true, "limits": {"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}, "total_time": null}, "harness": "numbers/facts", "sources": {"files": {"projects/numbers/facts/Statements.v": "5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2"}, "binaries": {}, "namespace": "Controls", "dune_project": null, "allowed_axioms": "de5c9490dddff8ec7cd7ad86d9329f7e59541968502916748d59d70be05eaf63"}, "targets": {}, "binaries": {}, "obstacle": null}	\N	\\x3670b961bc7f1a12a87238c2761bb3331ca2c62a014d9890a1ac5e6937031de6	running	97b22a20-8850-4a83-a42a-6603cb3a4319	2026-12-29 23:58:41.243739+00	0	{"done": 0, "total": 3, "cached": 0}	\N	2026-12-29 23:58:31.125698+00	\N	0	2026-12-29 23:58:31.13295+00	2026-12-29 23:58:34.947848+00	\N
12f4f6e6-ee15-426e-a525-4e58f2535843	prover	account:prover	request	\N	f	\N	numbers/facts	{"files": {"has_witness/Proof.v": "0ddf954434a7f3acc5c0ccc57a198dfcd039f26b794675d2fe3c1e79303ac592", "has_witness/proof.yaml": "b674302e30a74256795bf030c6a9d426bd9b72b562a0448cde1ad109c9e0bfbc"}, "builds": {"has_witness": []}, "claims": [{"kind": "proves", "bound": null, "statement": "numbers/facts/has_witness"}], "layout": "top_level", "policy": {"lint": true, "limits": {"time": {"secs": 7200, "nanos": 0}, "memory": 34359738368}, "total_time": null}, "harness": "numbers/facts", "sources": {"files": {"projects/numbers/facts/Statements.v": "5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2"}, "binaries": {}, "namespace": "Controls", "dune_project": null, "allowed_axioms": "de5c9490dddff8ec7cd7ad86d9329f7e59541968502916748d59d70be05eaf63"}, "targets": {}, "binaries": {}, "obstacle": null}	\N	\\x45507ca6e78b9d173bc5ac1bafe75dd739185694c40527de15248f59a13db9c6	done	\N	2026-12-29 23:58:38.221805+00	0	{"done": 3, "total": 3, "cached": 0}	{"judge_ms": 2712, "compile_ms": 1575, "recheck_ms": 1586, "files_cached": 0, "critical_path": [{"kind": "compile", "subject": "has_witness/Proof.v", "duration_ms": 1575, "peak_memory_bytes": 180948992}, {"kind": "judge", "subject": "numbers/facts/has_witness", "duration_ms": 2712, "peak_memory_bytes": 180748288}], "slowest_files": [{"kind": "compile", "subject": "has_witness/Proof.v", "duration_ms": 1575, "peak_memory_bytes": 180948992}], "files_compiled": 1, "peak_memory_bytes": 180948992}	2026-12-29 23:58:23.655575+00	2026-12-29 23:58:30.576106+00	0	2026-12-29 23:58:23.673973+00	2026-12-29 23:58:31.454631+00	\N
\.

COPY public.tokens (id, account, role, hash, created_at, revoked_at) FROM stdin;
1	admin	maintainer	\\xa7acf203554643480b87d4788257e5c40f9b3f635e7a159224346d4bfbc95b12	2026-12-29 23:58:11.970023+00	\N
2	prover	contributor	\\x58a2eaf9a3aa0ee3af0f758ceeeb46af84e73f25af2b2e5b4403cca07328ab6d	2026-12-29 23:58:12.470375+00	\N
\.

COPY public.uploads (blob, scope, size) FROM stdin;
\\x5e8d1edf41f7568b0ecfd0abb81f6e5fdf6d0bdc927167e724bc9aa863cf3cd2	catalog	375
\\xde5c9490dddff8ec7cd7ad86d9329f7e59541968502916748d59d70be05eaf63	catalog	36
\\x1f08d0c8693c9403e0f6b9c45b7633d29ae21adbc0d461644fbc964a7445a79d	account:prover	504
\\x658f53c61857e3e7caf85d34b4e30a89c3a0f5ece372f98b5a78c57db502b078	account:prover	34
\\x0ddf954434a7f3acc5c0ccc57a198dfcd039f26b794675d2fe3c1e79303ac592	account:prover	180
\\xb674302e30a74256795bf030c6a9d426bd9b72b562a0448cde1ad109c9e0bfbc	account:prover	34
\\x80e339ef3b64df1b4c7e77bb88970f9aed27891d040cd8d9aba257167126ba5b	account:prover	142
\\xa72ef1b18f18e91f6676b672fb817d3ab63e5123d651492ae3bc58d11fea0def	account:prover	35
\.

COPY public.workers (id, name, slots, memory, alive_until, draining, trouble) FROM stdin;
0f83f625-d28b-4ece-83ac-1b0e8c65320b	worker-1	2	22746179169	2026-12-29 23:58:41.243739+00	f	\N
\.

SELECT pg_catalog.setval('public.alarms_id_seq', 1, false);

SELECT pg_catalog.setval('public.audit_log_id_seq', 1, true);

SELECT pg_catalog.setval('public.steps_id_seq', 13, true);

SELECT pg_catalog.setval('public.tokens_id_seq', 2, true);

ALTER TABLE ONLY public._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY public.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (head);

ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.checkers
    ADD CONSTRAINT checkers_pkey PRIMARY KEY (image, rules);

ALTER TABLE ONLY public.checks
    ADD CONSTRAINT checks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.condemned_blobs
    ADD CONSTRAINT condemned_blobs_pkey PRIMARY KEY (blob);

ALTER TABLE ONLY public.engines
    ADD CONSTRAINT engines_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_statement_content_key UNIQUE (statement, content);

ALTER TABLE ONLY public.github_deliveries
    ADD CONSTRAINT github_deliveries_pkey PRIMARY KEY (digest);

ALTER TABLE ONLY public.github_pause
    ADD CONSTRAINT github_pause_pkey PRIMARY KEY (singleton);

ALTER TABLE ONLY public.github_tasks
    ADD CONSTRAINT github_tasks_pkey PRIMARY KEY (subject);

ALTER TABLE ONLY public.harnesses
    ADD CONSTRAINT harnesses_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.input_sets
    ADD CONSTRAINT input_sets_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.mail
    ADD CONSTRAINT mail_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.mail
    ADD CONSTRAINT mail_problem_key_key UNIQUE (problem_key);

ALTER TABLE ONLY public.private_contacts
    ADD CONSTRAINT private_contacts_pkey PRIMARY KEY (project);

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (submission, statement);

ALTER TABLE ONLY public.revocations
    ADD CONSTRAINT revocations_pkey PRIMARY KEY (content);

ALTER TABLE ONLY public.service
    ADD CONSTRAINT service_pkey PRIMARY KEY (singleton);

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.statements
    ADD CONSTRAINT statements_position_key UNIQUE ("position");

ALTER TABLE ONLY public.steps
    ADD CONSTRAINT steps_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.submission_steps
    ADD CONSTRAINT submission_steps_pkey PRIMARY KEY (submission, step);

ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_account_idempotency_key_key UNIQUE (account, idempotency_key);

ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (blob, scope);

ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);

CREATE UNIQUE INDEX alarms_kind_subject_md5_idx ON public.alarms USING btree (kind, subject, md5(message));

CREATE INDEX audit_log_finding_idx ON public.audit_log USING btree (finding) WHERE (finding IS NOT NULL);

CREATE INDEX checks_created_at_idx ON public.checks USING btree (created_at) WHERE (NOT settled);

CREATE INDEX checks_head_created_at_idx ON public.checks USING btree (head, created_at);

CREATE UNIQUE INDEX checks_subject_idx ON public.checks USING btree (subject) WHERE current;

CREATE INDEX findings_project_idx ON public.findings USING btree (project);

CREATE INDEX mail_due_at_idx ON public.mail USING btree (due_at) WHERE (state <> 'sent'::text);

CREATE INDEX mail_finding_idx ON public.mail USING btree (finding);

CREATE INDEX results_statement_content_idx ON public.results USING btree (statement, content) WHERE (content IS NOT NULL);

CREATE INDEX results_statement_idx ON public.results USING btree (statement) WHERE (verdict = 'accepted'::text);

CREATE INDEX results_statement_proof_idx ON public.results USING btree (statement, proof);

CREATE INDEX statements_harness_idx ON public.statements USING btree (harness);

CREATE INDEX statements_id_idx ON public.statements USING btree (id) WHERE (committed IS NOT NULL);

CREATE INDEX statements_kind_position_idx ON public.statements USING btree (kind, "position");

CREATE INDEX statements_project_position_idx ON public.statements USING btree (project, "position");

CREATE INDEX statements_proof_idx ON public.statements USING btree (proof) WHERE (proof IS NOT NULL);

CREATE INDEX statements_status_position_idx ON public.statements USING btree (status, "position");

CREATE INDEX steps_harness_scope_idx ON public.steps USING btree (harness, scope) WHERE ((state = 'succeeded'::text) AND (kind = 'compile'::text));

CREATE INDEX steps_key_idx ON public.steps USING btree (key) WHERE (state = 'failed'::text);

CREATE UNIQUE INDEX steps_key_scope_idx ON public.steps USING btree (key, scope) WHERE (state = ANY (ARRAY['queued'::text, 'running'::text, 'succeeded'::text]));

CREATE INDEX steps_lane_idx ON public.steps USING btree (lane) WHERE (state = 'running'::text);

CREATE INDEX steps_lane_priority_remaining_ms_id_idx ON public.steps USING btree (lane, priority DESC, remaining_ms DESC, id) WHERE (state = 'queued'::text);

CREATE INDEX submission_steps_step_idx ON public.submission_steps USING btree (step);

CREATE INDEX submissions_account_created_at_id_idx ON public.submissions USING btree (account, created_at, id);

CREATE INDEX submissions_account_purpose_idx ON public.submissions USING btree (account, purpose) WHERE (state = 'running'::text);

CREATE INDEX submissions_account_purpose_priority_created_at_idx ON public.submissions USING btree (account, purpose, priority DESC, created_at) WHERE (state = 'queued'::text);

CREATE INDEX submissions_created_at_id_idx ON public.submissions USING btree (created_at, id);

CREATE INDEX submissions_harness_idx ON public.submissions USING btree (harness);

CREATE INDEX submissions_lease_idx ON public.submissions USING btree (lease) WHERE (state = 'running'::text);

ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT audit_log_finding_fkey FOREIGN KEY (finding) REFERENCES public.findings(id);

ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_submission_fkey FOREIGN KEY (submission) REFERENCES public.submissions(id);

ALTER TABLE ONLY public.mail
    ADD CONSTRAINT mail_finding_fkey FOREIGN KEY (finding) REFERENCES public.findings(id);

ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_submission_fkey FOREIGN KEY (submission) REFERENCES public.submissions(id);

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_token_fkey FOREIGN KEY (token) REFERENCES public.tokens(id);

