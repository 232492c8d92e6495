"""What an auditor reads. Pages, commands and the API show and export the same rows."""
