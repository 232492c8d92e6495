-- The people whom staff have ticked off on the roll call.
CREATE TABLE roll_call_ticks (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    at REAL NOT NULL,
    actor TEXT NOT NULL
);

-- Finds the visitors whose pass is valid now.
CREATE INDEX people_by_end ON people (ends) WHERE ends IS NOT NULL;
