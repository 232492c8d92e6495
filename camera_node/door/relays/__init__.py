"""The drivers of the relays that move a lock."""
