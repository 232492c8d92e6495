"""What the services have in common: messages, settings, pictures and the database."""
