ALTER TABLE accounts ADD COLUMN history BOOLEAN NOT NULL DEFAULT 0;

-- Programs that could search the whole log by person go on working.
UPDATE tokens SET scopes = json_insert(scopes, '$[#]', 'history:read')
WHERE EXISTS (SELECT 1 FROM json_each(scopes) WHERE value IN ('events:read', 'pictures:read'));
