"""Enrolling, reviewing, importing, exporting and erasing people."""
