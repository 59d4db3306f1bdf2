"""Simulated micrographs with known worms, for the demo, for training and for tests."""
