"""The desktop app. `control` holds its logic, free of Qt; `view` and `steps` show it."""
