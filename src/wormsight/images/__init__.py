"""From files to fields: reading, channels, pairing and pixel size."""
