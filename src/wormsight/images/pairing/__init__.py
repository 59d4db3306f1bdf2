"""Which files, and which channels inside them, make one field, and which channel is segmented."""
