"""The pixel classifier of Lehner et al. (2021): preparation, a filter bank and a C4.5 tree."""
