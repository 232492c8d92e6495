"""Backups, expiry and erasure."""
