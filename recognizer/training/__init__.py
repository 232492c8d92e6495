"""Fits the shipped parameters, and adapts them to a site."""
