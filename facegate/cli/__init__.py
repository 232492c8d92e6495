"""Thin commands that import what they need when they run."""
