"""The SegBio paper's way from foreground, boundary and seed maps to objects that do not overlap."""
