"""The lock, contact and exit button of one door."""
