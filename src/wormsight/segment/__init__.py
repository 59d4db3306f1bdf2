"""From a field to its worms."""
