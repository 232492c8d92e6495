"""Sends alerts to mail and chat services through Apprise."""
