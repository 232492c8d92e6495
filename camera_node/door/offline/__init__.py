"""Decides badges and PINs at a door that is cut off from the server."""
