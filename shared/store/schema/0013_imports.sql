-- What the administrator said that a staff list's headings and values mean.
CREATE TABLE list_mapping (
    subject TEXT NOT NULL,
    source TEXT NOT NULL,
    meaning TEXT NOT NULL,
    PRIMARY KEY (subject, source)
);

-- What the last list said of a person, so that a cell which has not changed does not undo what staff did since.
CREATE TABLE imported_rows (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    cells JSON TEXT NOT NULL
);

-- A list gives none of these back until someone confirms it.
CREATE TABLE taken_away (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    what TEXT NOT NULL,
    PRIMARY KEY (person, what)
);
-- Version 0.1.0 kept no such record, so anything may have been taken from the people whom it imported.
INSERT INTO taken_away (person, what) SELECT id, 'anything' FROM people WHERE staff_id IS NOT NULL;

-- Keyed digests of the names and staff ids of people who lost something. Once such a person is gone, by an
-- erasure or by a restore, a list does not add them again unasked. `person` is their number, or 0 if erased.
CREATE TABLE barred_names (digest BLOB NOT NULL, person INTEGER NOT NULL, PRIMARY KEY (digest, person));
