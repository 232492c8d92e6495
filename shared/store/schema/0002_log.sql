-- Events and audit rows are never changed. They hold ids, never a person's name.

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    door INTEGER,
    node TEXT,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    rule TEXT NOT NULL,
    alarm BOOLEAN NOT NULL,
    assured BOOLEAN NOT NULL,
    person INTEGER,
    candidate INTEGER,
    score REAL,
    omega REAL,
    model INTEGER,
    evidence JSON TEXT,
    actor TEXT,
    follows INTEGER,
    report TEXT,
    seal BLOB NOT NULL
);
CREATE INDEX events_by_time ON events (at);
CREATE INDEX events_by_door ON events (door, at);
CREATE INDEX events_by_result ON events (result, at);
CREATE INDEX events_by_person ON events (person, at) WHERE person IS NOT NULL;
CREATE INDEX events_by_followed ON events (follows) WHERE follows IS NOT NULL;
CREATE UNIQUE INDEX events_by_report ON events (report) WHERE report IS NOT NULL;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    subject_id TEXT NOT NULL,
    detail TEXT NOT NULL,
    seal BLOB NOT NULL
);
CREATE INDEX audit_by_subject ON audit (subject, subject_id);

-- Both ends of each chain, so that rows cut from either end are missed.
CREATE TABLE chains (
    name TEXT PRIMARY KEY,
    expired_id INTEGER NOT NULL,
    expired_seal BLOB NOT NULL,
    last_id INTEGER NOT NULL,
    last_seal BLOB NOT NULL,
    proof BLOB NOT NULL
);

-- What changes or expires after an event stands beside it.

CREATE TABLE captures (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    at REAL NOT NULL,
    person INTEGER,
    candidate INTEGER,
    description BLOB NOT NULL,
    crop BLOB NOT NULL
);
CREATE INDEX captures_by_age ON captures (person IS NULL, at);
CREATE INDEX captures_by_candidate ON captures (candidate);

CREATE TABLE repeats (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    times INTEGER NOT NULL,
    last_at REAL NOT NULL
);

CREATE TABLE unlocks (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    lock TEXT NOT NULL,
    opened BOOLEAN
);
CREATE INDEX unlocks_unanswered ON unlocks (event) WHERE lock = 'sent';

CREATE TABLE alarms (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    acknowledged_at REAL,
    acknowledged_by TEXT,
    note TEXT,
    escalated_at REAL
);
CREATE INDEX alarms_open ON alarms (event) WHERE acknowledged_at IS NULL;
