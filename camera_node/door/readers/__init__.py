"""Card readers and keypads, and the link on which Facegate is itself a reader."""
