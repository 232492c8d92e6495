CREATE INDEX events_by_person_alarm ON events (person, at) WHERE alarm AND person IS NOT NULL;
