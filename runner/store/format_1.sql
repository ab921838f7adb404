-- Times are Unix seconds. A column of type JSON or BOOLEAN is converted when it is read.

CREATE TABLE tasks (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    hash TEXT NOT NULL,
    state TEXT NOT NULL,
    kind TEXT NOT NULL,
    domain TEXT NOT NULL,
    metric TEXT,
    direction TEXT,
    published REAL,
    tolerance REAL,
    baseline REAL,
    spread REAL,
    scores JSON TEXT NOT NULL,
    metrics JSON TEXT NOT NULL,
    validation_baseline REAL,
    test_error REAL,
    reason TEXT,
    accepted TEXT,
    withdrawn TEXT,
    added_at REAL NOT NULL,
    measured_at REAL,
    sealed_at REAL,
    PRIMARY KEY (name, version),
    UNIQUE (name, hash)
);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    kind TEXT NOT NULL,
    task TEXT NOT NULL,
    task_version INTEGER,
    task_hash TEXT,
    domain TEXT,
    metric TEXT,
    direction TEXT,
    published REAL,
    baseline REAL,
    validation_baseline REAL,

    agent TEXT NOT NULL,
    model TEXT,
    skills JSON TEXT NOT NULL,
    seed INTEGER,
    sandbox TEXT,
    judge TEXT,
    time_limit REAL,
    token_limit INTEGER,
    cost_limit REAL,
    campaign TEXT,
    cell TEXT,
    allocation TEXT,
    retry_of TEXT UNIQUE,
    replay_of TEXT,
    attempt INTEGER NOT NULL,
    imported BOOLEAN NOT NULL,
    spec JSON TEXT NOT NULL,
    variables JSON TEXT NOT NULL,
    hosts JSON TEXT NOT NULL,
    needs JSON TEXT NOT NULL,

    state TEXT NOT NULL,
    waiting TEXT,
    stop_requested BOOLEAN NOT NULL,
    host TEXT,
    gpus JSON TEXT NOT NULL,
    launches INTEGER NOT NULL,
    queued_at REAL,
    started_at REAL,
    active_at REAL,
    ended_at REAL,

    journal_offset INTEGER NOT NULL,
    journal_hash TEXT NOT NULL,
    line_count INTEGER NOT NULL,
    step_count INTEGER NOT NULL,
    activity TEXT,
    best_validation REAL,
    trend JSON TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    cost REAL,
    seconds REAL,
    cpu_seconds REAL,
    gpu_use REAL,
    gpu_readings INTEGER NOT NULL,
    gpu_idle_since REAL,
    touched BOOLEAN NOT NULL,
    served_model TEXT,
    agent_version TEXT,
    assay_version TEXT,
    hardware JSON TEXT NOT NULL,

    owner TEXT,
    reason TEXT,
    claimed REAL,
    claimed_split TEXT,
    score REAL,
    test_error REAL,
    metrics JSON TEXT NOT NULL,
    improvement REAL,
    beyond_noise BOOLEAN NOT NULL,
    passed BOOLEAN NOT NULL,
    ungraded INTEGER NOT NULL,
    success BOOLEAN NOT NULL,
    verdict TEXT,
    flag_count INTEGER NOT NULL,
    open_flags INTEGER NOT NULL,
    sampled BOOLEAN NOT NULL
);
CREATE INDEX runs_unfinished ON runs (state) WHERE state != 'done';
CREATE INDEX runs_live_first ON runs (state = 'done', state = 'queued', number DESC);
CREATE INDEX runs_by_role ON runs (role, number);
CREATE INDEX runs_by_task ON runs (task, role, task_version);
CREATE INDEX runs_sampled ON runs (number) WHERE sampled;
CREATE UNIQUE INDEX runs_by_cell ON runs (campaign, cell, attempt) WHERE campaign IS NOT NULL;

-- Journal entries. Output is in `lines` instead.
CREATE TABLE events (
    run INTEGER NOT NULL REFERENCES runs (number),
    seq INTEGER NOT NULL,
    time REAL NOT NULL,
    type TEXT NOT NULL,
    call TEXT,
    body TEXT NOT NULL,
    UNIQUE (run, seq)
);
CREATE INDEX events_by_type ON events (run, type, seq);
CREATE INDEX events_by_call ON events (run, call) WHERE call IS NOT NULL;

-- A run's log. `n` counts from 0 with no gaps, so any page is one index range.
CREATE TABLE lines (
    run INTEGER NOT NULL REFERENCES runs (number),
    n INTEGER NOT NULL,
    step INTEGER NOT NULL,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (run, n)
) WITHOUT ROWID;

-- The line that opens each step of the log, its last line, and how many follow the first.
-- `n` counts from 0 with no gaps.
CREATE TABLE steps (
    run INTEGER NOT NULL REFERENCES runs (number),
    n INTEGER NOT NULL,
    step INTEGER NOT NULL,
    line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    length INTEGER NOT NULL,
    PRIMARY KEY (run, n),
    UNIQUE (run, step)
) WITHOUT ROWID;

CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs (number),
    time REAL NOT NULL,
    complete BOOLEAN NOT NULL,
    report JSON TEXT NOT NULL
);
CREATE INDEX audits_by_run ON audits (run);

-- `raised` says whether the latest audit still finds it. `status` follows from `decisions`.
CREATE TABLE flags (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs (number),
    kind TEXT NOT NULL,
    layer TEXT NOT NULL,
    severity TEXT NOT NULL,
    "where" TEXT NOT NULL,
    why TEXT NOT NULL,
    step INTEGER,
    raised BOOLEAN NOT NULL,
    status TEXT NOT NULL,
    UNIQUE (run, kind, layer, "where")
);
CREATE INDEX flags_open ON flags (run) WHERE status = 'open' AND raised;

-- Rows are only ever added. An undo is a row that names the one that it takes back.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs (number),
    flag INTEGER REFERENCES flags (id),
    action TEXT NOT NULL,
    note TEXT NOT NULL,
    who TEXT NOT NULL,
    time REAL NOT NULL,
    undoes INTEGER UNIQUE REFERENCES decisions (id)
);
CREATE INDEX decisions_by_run ON decisions (run);
CREATE TRIGGER decisions_never_change BEFORE UPDATE ON decisions
BEGIN SELECT RAISE(ABORT, 'a decision is never overwritten'); END;
CREATE TRIGGER decisions_never_go BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'a decision is never deleted'); END;

CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    options JSON TEXT NOT NULL,
    drained BOOLEAN NOT NULL,
    capacity JSON TEXT NOT NULL,
    seen_at REAL,
    problem TEXT
);
INSERT INTO hosts VALUES ('local', 'local', '{}', 0, '{}', NULL, NULL);

CREATE TABLE campaigns (
    name TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    cost_cap REAL,
    source TEXT NOT NULL,
    started_at REAL NOT NULL
);

-- The standing alerts that the user's command has been told of.
CREATE TABLE alerts (
    event TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (event, subject)
);

-- Withdrawals and mended scorers. Rows are only ever added. A null version means every version.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    version INTEGER,
    action TEXT NOT NULL,
    reason TEXT NOT NULL,
    who TEXT NOT NULL,
    time REAL NOT NULL,
    changes JSON TEXT NOT NULL
);

-- Pinned results. `body` is the text of the file that `assay results frozen --save` writes.
CREATE TABLE freezes (
    name TEXT PRIMARY KEY,
    time REAL NOT NULL,
    who TEXT NOT NULL,
    runs INTEGER NOT NULL,
    digest TEXT NOT NULL,
    body TEXT NOT NULL
);
