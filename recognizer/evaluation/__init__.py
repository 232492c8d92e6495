"""Measures how well faces are recognized."""
