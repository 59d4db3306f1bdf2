"""What could make groups differ for reasons that are not biology."""
