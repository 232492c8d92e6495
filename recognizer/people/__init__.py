"""Enrols, reviews, exports and erases the faces of people."""
