"""Brings the site's people in line with a staff list. `run.py` joins the steps."""
