-- An alert channel is a webhook that speaks a chat or mail service's own format, and so shares its queue.
ALTER TABLE webhooks ADD COLUMN service TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN alarm_kinds JSON TEXT NOT NULL DEFAULT '[]';
