"""From a field and its worms to numbers: shape, intensity, profiles along the body and lipid counts."""
