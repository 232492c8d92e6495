-- A holiday is a range of days, once or in every year, or else a country's calendar such as DE-BY.
ALTER TABLE holidays RENAME TO single_days;
CREATE TABLE holidays (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    first_day TEXT,
    last_day TEXT,
    yearly BOOLEAN NOT NULL DEFAULT 0,
    calendar TEXT NOT NULL DEFAULT '',
    skipped JSON TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO holidays (name, first_day, last_day) SELECT name, day, day FROM single_days ORDER BY day;
DROP TABLE single_days;

-- Whether an evacuation releases the door.
ALTER TABLE doors ADD COLUMN evacuation BOOLEAN NOT NULL DEFAULT 0;
