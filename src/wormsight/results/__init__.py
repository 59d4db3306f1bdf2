"""The results folder, and the batch runner that fills it."""
