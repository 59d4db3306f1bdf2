"""Loading, ahead of the first edit, the libraries that would make it slow."""

from wormsight.worm import Worm


def warm_up() -> None:
    Worm.from_mask(Worm.from_clicks([(5, 10), (55, 10)], 6, (20, 60)).mask)
