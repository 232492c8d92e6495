"""The site's settings, doors, access rules and trained models."""
