-- The issuer and the subject of an account that signs in at the site's provider. It has no password.
ALTER TABLE accounts ADD COLUMN provider_id TEXT;
CREATE UNIQUE INDEX accounts_by_provider ON accounts (provider_id) WHERE provider_id IS NOT NULL;
ALTER TABLE accounts ADD COLUMN blocked BOOLEAN NOT NULL DEFAULT 0;

-- The secret of an account's one-time codes follows from this seed and the site's key.
ALTER TABLE accounts ADD COLUMN code_seed TEXT NOT NULL DEFAULT '';
ALTER TABLE accounts ADD COLUMN code_step INTEGER NOT NULL DEFAULT 0;  -- of the last code that was used

CREATE TABLE recovery_codes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    digest BLOB NOT NULL UNIQUE
);
