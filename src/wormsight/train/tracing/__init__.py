"""Our own recipe: a finder that points at worms and a tracer that follows each one."""
