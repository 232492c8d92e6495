"""The page on a tablet beside a door."""
