-- A visitor is a person who declines the face and has dates. Their pass gives them doors in place of groups.
CREATE TABLE passes (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    host INTEGER REFERENCES people ON DELETE SET NULL
);
CREATE INDEX passes_by_host ON passes (host);

CREATE TABLE pass_doors (
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    door INTEGER NOT NULL REFERENCES doors,
    PRIMARY KEY (person, door)
);

-- The doors for which reception may issue passes.
CREATE TABLE visitor_doors (door INTEGER PRIMARY KEY REFERENCES doors);

-- Staff wait for a new card to be shown at a door, to give it to a person.
CREATE TABLE card_readings (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    door INTEGER NOT NULL UNIQUE REFERENCES doors,
    asked_at REAL NOT NULL,
    read_at REAL,
    card TEXT
);
