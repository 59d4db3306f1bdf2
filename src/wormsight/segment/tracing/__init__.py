"""The default way to find worms: point at them in the whole image, then trace each from tip to tip."""
