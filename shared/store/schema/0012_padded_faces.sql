-- SQLite keeps up to a page's worth of a row's start in the table's own pages. It moves that part about, and
-- can leave old copies of it behind. The rest lies in overflow pages, which never move and are zeroed when the
-- row is deleted. The padding pushes every byte of a face into those, so erasure need not rewrite the file.

CREATE TABLE padded_captures (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    at REAL NOT NULL,
    person INTEGER,
    candidate INTEGER,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    description BLOB NOT NULL,
    crop BLOB NOT NULL
);
INSERT INTO padded_captures (event, at, person, candidate, description, crop)
SELECT event, at, person, candidate, description, crop FROM captures;
DROP TABLE captures;
ALTER TABLE padded_captures RENAME TO captures;
CREATE INDEX captures_by_age ON captures (person IS NULL, at);
CREATE INDEX captures_by_candidate ON captures (candidate);

CREATE TABLE padded_samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    origin TEXT NOT NULL,
    event INTEGER,
    taken_at REAL NOT NULL,
    features TEXT NOT NULL,
    digest BLOB,
    padding BLOB NOT NULL DEFAULT (zeroblob(4096)),
    description BLOB,
    crop BLOB NOT NULL
);
INSERT INTO sqlite_sequence SELECT 'padded_samples', seq FROM sqlite_sequence WHERE name = 'samples';
INSERT INTO padded_samples (id, person, origin, event, taken_at, features, digest, description, crop)
SELECT id, person, origin, event, taken_at, features, digest, description, crop FROM samples;
DROP TABLE samples;
ALTER TABLE padded_samples RENAME TO samples;
CREATE INDEX samples_by_person ON samples (person, origin);
CREATE INDEX samples_by_features ON samples (features);
CREATE UNIQUE INDEX samples_by_event ON samples (event, person) WHERE event IS NOT NULL;
CREATE INDEX samples_by_digest ON samples (digest) WHERE digest IS NOT NULL;
CREATE INDEX samples_from_visits ON samples (origin, person, taken_at) WHERE origin != 'enrolment';
