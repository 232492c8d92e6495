"""Watches cameras, publishes face crops, and drives a door's lock."""
