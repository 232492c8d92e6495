"""Describes, matches and decides: the only sender of unlocks."""
