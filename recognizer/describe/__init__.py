"""From a face crop to the numbers that are matched."""
