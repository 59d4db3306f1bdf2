"""The training recipe of the SegBio paper (doi:10.64898/2026.04.03.716031)."""
