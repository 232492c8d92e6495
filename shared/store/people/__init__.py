"""People, their credentials and their stored faces."""
