-- Other systems' ways in and out. Tokens and pairing codes are kept only as digests.

CREATE TABLE integrations (name TEXT PRIMARY KEY, value JSON TEXT NOT NULL);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    url TEXT NOT NULL,
    sends TEXT NOT NULL,
    pictures BOOLEAN NOT NULL,
    queued_through INTEGER NOT NULL,
    delivered_at REAL,
    fault TEXT NOT NULL,
    given_up INTEGER NOT NULL
);

-- Ids only: a message is put together when it is sent, so erasure and expiry reach the queue too.
CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    event INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    kind TEXT NOT NULL,
    queued_at REAL NOT NULL,
    due REAL NOT NULL,
    rejections INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX deliveries_in_turn ON deliveries (webhook, due);
CREATE INDEX deliveries_by_event ON deliveries (event);
CREATE INDEX deliveries_by_age ON deliveries (queued_at);

CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    scopes JSON TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    made_at REAL NOT NULL
);

CREATE TABLE screens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    door INTEGER NOT NULL REFERENCES doors,
    pair_by REAL,  -- NULL once paired
    digest BLOB NOT NULL UNIQUE  -- of the pairing code, then of the cookie
);
CREATE INDEX repeats_by_time ON repeats (last_at);
