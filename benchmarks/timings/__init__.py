"""The parts of speed.py. Each feature is a function that adds rows to a `Bench`."""
