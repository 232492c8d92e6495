-- The last state of each row that gives access. Triggers fill it, and each commit copies it to a file.
CREATE TABLE journal (
    table_name TEXT NOT NULL,
    key TEXT NOT NULL,
    person INTEGER,
    row TEXT,
    at REAL NOT NULL,
    saved BOOLEAN NOT NULL DEFAULT 0,
    PRIMARY KEY (table_name, key)
) WITHOUT ROWID;
CREATE INDEX journal_unsaved ON journal (saved) WHERE NOT saved;

ALTER TABLE models ADD COLUMN rolled_back BOOLEAN NOT NULL DEFAULT 0;
UPDATE models SET rolled_back = 1
WHERE id > (SELECT CAST(value AS INTEGER) FROM site WHERE name = 'model')
    AND features = (SELECT value ->> '$' FROM site WHERE name = 'features_in_use');

-- The audit trail has a period of its own, which starts as the one that it shared with the events.
INSERT INTO site SELECT 'keep_audit_days', value FROM site WHERE name = 'keep_events_days';
