"""What a person can do to an image's worms. Operations take a record and return a new one."""
