"""Midlines, masks and the ways between them.

Points are (x, y) in pixels, with pixel centres at whole numbers. Arrays of pixels are indexed [y, x].
"""
