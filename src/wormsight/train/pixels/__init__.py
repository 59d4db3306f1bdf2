"""Training and comparing pixel trees. None of it needs PyTorch."""
