-- Times are seconds since 1970, UTC. Ids are never used twice, because the log outlives what it names.

CREATE TABLE site (name TEXT PRIMARY KEY, value JSON TEXT NOT NULL);

CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    staff_id TEXT UNIQUE COLLATE NOCASE,
    consent TEXT NOT NULL,
    consent_at REAL NOT NULL,
    declines_face BOOLEAN NOT NULL,
    suspended BOOLEAN NOT NULL,
    starts TEXT,
    ends TEXT,
    pin BLOB,
    badge BLOB UNIQUE
);
CREATE INDEX people_by_name ON people (folded_name);
CREATE INDEX people_by_pin ON people (pin) WHERE pin IS NOT NULL;

CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    origin TEXT NOT NULL,
    event INTEGER,
    taken_at REAL NOT NULL,
    features TEXT NOT NULL,
    description BLOB,
    crop BLOB NOT NULL
);
CREATE INDEX samples_by_person ON samples (person, origin);
CREATE INDEX samples_by_features ON samples (features);
CREATE UNIQUE INDEX samples_by_event ON samples (event, person) WHERE event IS NOT NULL;

CREATE TABLE groups (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);

CREATE TABLE memberships (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    PRIMARY KEY (person, group_id)
) WITHOUT ROWID;
CREATE INDEX memberships_by_group ON memberships (group_id);

CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    windows JSON TEXT NOT NULL,
    on_holidays BOOLEAN NOT NULL
);

CREATE TABLE holidays (day TEXT PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE doors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    mode TEXT NOT NULL,
    unlocked_during INTEGER REFERENCES schedules,
    liveness_waived BOOLEAN NOT NULL,
    lock_node TEXT,
    wiring JSON TEXT NOT NULL,
    removed BOOLEAN NOT NULL DEFAULT 0
);

CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    door INTEGER NOT NULL REFERENCES doors,
    name TEXT NOT NULL,
    remote BOOLEAN NOT NULL,
    camera JSON TEXT NOT NULL
);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
    door INTEGER NOT NULL REFERENCES doors,
    schedule INTEGER REFERENCES schedules
);
CREATE INDEX rules_by_door ON rules (door, group_id);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    features TEXT NOT NULL,
    method TEXT NOT NULL,
    trained_at REAL NOT NULL,
    arrays BLOB NOT NULL
);

CREATE TABLE model_people (
    person INTEGER NOT NULL,
    model INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    PRIMARY KEY (person, model)
) WITHOUT ROWID;
CREATE INDEX model_people_by_model ON model_people (model);

CREATE TABLE training_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started REAL NOT NULL,
    finished REAL,
    actor TEXT NOT NULL,
    method TEXT NOT NULL,
    state TEXT NOT NULL,
    progress REAL NOT NULL,
    verdict TEXT NOT NULL,
    figures JSON TEXT NOT NULL,
    model INTEGER
);
CREATE INDEX training_runs_unfinished ON training_runs (id) WHERE state = 'running';
