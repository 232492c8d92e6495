"""The web pages, API and scheduled jobs for staff."""
