"""Every message between Facegate's services, and the sealed way they travel."""
