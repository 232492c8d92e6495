"""From a description of a face to Z, ω and the person it may be."""
