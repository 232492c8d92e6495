"""Kills, starves, blocks and cuts off a running site at random moments, and checks the safety rules."""
