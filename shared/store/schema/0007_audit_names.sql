-- The name that a door, camera, group or account had, so that the row still reads well after its removal.
ALTER TABLE audit ADD COLUMN name TEXT NOT NULL DEFAULT '';

CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_subject_time ON audit (subject, at);
