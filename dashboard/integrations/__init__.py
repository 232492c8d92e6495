"""Tells other systems what happens at the doors. It follows the log, so it cannot delay a door."""
