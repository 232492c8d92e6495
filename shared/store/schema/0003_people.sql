-- Random, so that an erasure finds its person in any backup, whatever ids were given out since.
ALTER TABLE people ADD COLUMN mark TEXT;

-- Of the file that an enrolment photo came from, so that no photo is added twice.
ALTER TABLE samples ADD COLUMN digest BLOB;
CREATE INDEX samples_by_digest ON samples (digest) WHERE digest IS NOT NULL;
CREATE INDEX samples_from_visits ON samples (origin, person, taken_at) WHERE origin != 'enrolment';

CREATE TABLE reviews (
    event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    verdict TEXT NOT NULL,
    person INTEGER REFERENCES people ON DELETE SET NULL,
    actor TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX reviews_by_person ON reviews (person);
CREATE INDEX events_doubtful ON events (id) WHERE (result = 'denied' OR score < omega + 0.2 * (1 - omega));

-- Kept for ever, to be carried out again on any backup that is restored here.
CREATE TABLE erasures (
    mark TEXT NOT NULL,
    at REAL NOT NULL,
    face_only BOOLEAN NOT NULL,
    compacted BOOLEAN NOT NULL DEFAULT 0,
    PRIMARY KEY (mark, at)
);
