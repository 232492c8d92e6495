"""Measures liveness on recorded and simulated visits."""
