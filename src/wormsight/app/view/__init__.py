"""The parts of the window that the steps share."""
