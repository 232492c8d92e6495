"""Turns the frames of one visit into a conclusion. Nothing here does I/O."""
