"""Who may pass which door, and when. Plain values go in and a ruling comes out, with no SQL and no I/O."""
