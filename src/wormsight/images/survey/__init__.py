"""One survey of the input files, which gives each its plate, well, site, channel, plane and time."""
