"""A Mosquitto broker for a site that spans several machines."""
