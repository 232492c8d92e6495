CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    kind TEXT NOT NULL,
    digest BLOB NOT NULL,
    state TEXT NOT NULL DEFAULT 'active',
    starts TEXT,  -- these two are times on the site's wall clock, as a person's are
    ends TEXT,
    label TEXT NOT NULL DEFAULT '',
    number BLOB  -- a badge's, encrypted. NULL for a badge of version 0.1.0, whose digest is of the text as typed
);
CREATE INDEX credentials_by_person ON credentials (person);
CREATE INDEX credentials_by_digest ON credentials (digest);
CREATE INDEX credentials_as_typed ON credentials (id) WHERE kind = 'badge' AND number IS NULL;
CREATE UNIQUE INDEX credentials_one_pin ON credentials (person) WHERE kind = 'pin';
CREATE UNIQUE INDEX credentials_one_holder ON credentials (digest) WHERE kind = 'badge' AND state != 'returned';

INSERT INTO credentials (person, kind, digest) SELECT id, 'badge', badge FROM people WHERE badge IS NOT NULL;
INSERT INTO credentials (person, kind, digest) SELECT id, 'pin', pin FROM people WHERE pin IS NOT NULL;

-- SQLite cannot drop the unique column `badge`, so the table is made anew.
CREATE TABLE new_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,  -- with no case or accents, for searching and sorting
    staff_id TEXT UNIQUE COLLATE NOCASE,
    consent TEXT NOT NULL,
    consent_at REAL NOT NULL,
    declines_face BOOLEAN NOT NULL,
    suspended BOOLEAN NOT NULL,
    starts TEXT,
    ends TEXT,
    mark TEXT
);
-- The id of an erased person must not be given out again.
INSERT INTO sqlite_sequence SELECT 'new_people', seq FROM sqlite_sequence WHERE name = 'people';
INSERT INTO new_people
SELECT id, name, unaccented(name), staff_id, consent, consent_at, declines_face, suspended,
    starts || 'T00:00:00', ends || 'T23:59:59.999999', mark
FROM people;
DROP TABLE people;
ALTER TABLE new_people RENAME TO people;
CREATE INDEX people_by_name ON people (folded_name);
CREATE INDEX people_by_mark ON people (mark);
