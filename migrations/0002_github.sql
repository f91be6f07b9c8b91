-- By a digest of the id and the body, since only the body is signed.
CREATE TABLE github_deliveries (
    digest      bytea PRIMARY KEY,
    received_at timestamptz NOT NULL DEFAULT now()
);

-- Pull requests and merge groups that have to be looked at, by git reference.
CREATE TABLE github_tasks (
    subject  text PRIMARY KEY,
    rerun    boolean NOT NULL,
    -- Raised by each new request, so that one which arrives during a look is not lost.
    version  bigint NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    due_at   timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE github_pause (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    until     timestamptz NOT NULL
);

-- Commits that a maintainer has approved with a token. GitHub keeps its own reviews.
CREATE TABLE approvals (
    head        text PRIMARY KEY,
    account     text NOT NULL,
    approved_at timestamptz NOT NULL DEFAULT now()
);

-- Also the outbox: a check is in it until GitHub has its last word.
CREATE TABLE checks (
    id          uuid PRIMARY KEY,
    subject     text NOT NULL,
    head        text NOT NULL,
    plan        json NOT NULL,
    submissions uuid[] NOT NULL,
    current     boolean NOT NULL DEFAULT true,
    -- The digest of how its subject and the catalog stood at the last look.
    seen        bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    settled     boolean NOT NULL DEFAULT false,
    -- GitHub's id of the check run.
    run         bigint,
    -- The title that GitHub last took, and when it was last found to be right.
    reported    text,
    reported_at timestamptz,
    -- Tries since then. Each is counted before it is made, since a crash can hide whether it arrived.
    tries       integer NOT NULL DEFAULT 0,
    retry_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX ON checks (subject) WHERE current;
CREATE INDEX ON checks (head, created_at);
CREATE INDEX ON checks (created_at) WHERE NOT settled;
