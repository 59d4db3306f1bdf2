"""The recipe for round objects, such as nuclei: the finder network, then the watershed."""
