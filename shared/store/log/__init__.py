"""The event log and the audit trail, with their seals, alarms and reviews."""
