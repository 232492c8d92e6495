-- Empty for a screen that speaks its tablet's language.
ALTER TABLE screens ADD COLUMN language TEXT NOT NULL DEFAULT '';
