"""The access journal: a copy of who may do what, which outlives the database and every restore."""
