CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    password TEXT NOT NULL
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    started REAL NOT NULL,
    seen REAL NOT NULL,
    address TEXT NOT NULL
);

-- The name is a keyed digest, because people type passwords into the wrong box.
CREATE TABLE sign_in_tries (name BLOB NOT NULL, address TEXT NOT NULL, at REAL NOT NULL);

CREATE TABLE nightly_tasks (task TEXT PRIMARY KEY, night TEXT NOT NULL, at REAL, fault TEXT NOT NULL);

-- With these, a filter that seldom matches never means reading the whole log.
CREATE INDEX events_by_door_result ON events (door, result, at);
CREATE INDEX events_by_person_door ON events (person, door, at) WHERE person IS NOT NULL;
CREATE INDEX events_by_person_result ON events (person, result, at) WHERE person IS NOT NULL;
CREATE INDEX events_by_alarm ON events (at) WHERE alarm;
CREATE INDEX events_by_door_alarm ON events (door, at) WHERE alarm;
CREATE INDEX audit_by_subject_age ON audit (subject);
CREATE INDEX reviews_by_time ON reviews (at);
