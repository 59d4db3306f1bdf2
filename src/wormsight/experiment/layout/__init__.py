"""Which image shows which condition: layout files, wells in file names, and subfolders."""
