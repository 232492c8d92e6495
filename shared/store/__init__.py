"""The site's one SQLite file. All SQL is in this package."""
