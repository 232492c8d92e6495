CREATE TABLE readers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    door INTEGER NOT NULL REFERENCES doors,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    port TEXT NOT NULL,
    address INTEGER NOT NULL,
    baud INTEGER NOT NULL,
    key BLOB NOT NULL,
    keying_until REAL NOT NULL,
    d0 TEXT NOT NULL,
    d1 TEXT NOT NULL
);

-- For how long a door that is cut off decides badges and PINs itself.
ALTER TABLE doors ADD COLUMN offline_hours INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN offline BOOLEAN NOT NULL DEFAULT 0;

-- The copy that each node has. A row outlives its node, as a copy on another machine does.
CREATE TABLE offline_copies (
    node TEXT PRIMARY KEY,
    door INTEGER NOT NULL,
    remote BOOLEAN NOT NULL,
    digest TEXT NOT NULL,
    revision INTEGER NOT NULL,
    expires_at REAL NOT NULL
);
