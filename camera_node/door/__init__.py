"""The lock, sensors and readers of one door."""
