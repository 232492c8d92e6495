"""Finds what keeps a machine from opening its doors, and says what to do about it."""
