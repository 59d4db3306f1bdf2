"""What the mouse does on the image. Points are (x, y) in pixels of the image."""
