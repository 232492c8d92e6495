-- The state of each entry that takes more than one step, beside the event that began it.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    door INTEGER NOT NULL,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    state TEXT NOT NULL,
    since REAL NOT NULL,
    hint TEXT,
    open BOOLEAN NOT NULL
);
CREATE INDEX entries_open ON entries (id) WHERE open;
CREATE INDEX entries_by_person ON entries (person) WHERE person IS NOT NULL;

INSERT INTO entries
SELECT id, door, person, coalesce(
    (
        SELECT CASE reason WHEN 'refused by a guard' THEN 'refused' ELSE 'answered' END FROM events
        WHERE follows = asked.id AND reason NOT IN ('wrong PIN', 'wrong badge')
    ),
    CASE WHEN reason IN ('call button', 'guard''s approval needed') THEN 'missed' ELSE 'expired' END
), at, NULL, 0
FROM events AS asked WHERE result = 'waiting' AND (person IS NULL OR person IN (SELECT id FROM people));

-- The last day's wrong codes, which the guess limits count.
CREATE TABLE guesses (
    door INTEGER NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    reader TEXT NOT NULL,
    card BLOB NOT NULL
);
CREATE INDEX guesses_by_door ON guesses (door, at);

-- Doors that staff hold unlocked: until a set time or, in an evacuation, until they end it.
CREATE TABLE holds (
    door INTEGER PRIMARY KEY REFERENCES doors,
    actor TEXT NOT NULL,
    since REAL NOT NULL,
    until REAL
);
