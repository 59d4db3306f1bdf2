"""How well predicted worms agree with true ones."""
