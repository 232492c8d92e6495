"""Whether a face is live: its look, its movement, and all three cues weighed together."""
