"""From C. elegans micrographs to per-worm measurements and a figure."""
