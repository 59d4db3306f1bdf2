"""Plots as Matplotlib figures, and pictures of worms as arrays. Draw plots inside `style.journal_style()`."""
