"""The command line, and everything that joins the services."""
