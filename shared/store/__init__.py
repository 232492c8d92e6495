"""The site's one SQLite file. All SQL lives here, and every change writes its audit row."""
