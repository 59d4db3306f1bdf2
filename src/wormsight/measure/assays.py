"""The measurements that are made only when they are asked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from wormsight.errors import Option, WormsightError

OIL_RED_O = "oil-red-o"
MAX_REGIONS = 20
_REGION = re.compile(r"\s*([^=]*?)\s*=\s*(\d+(?:\.\d+)?)\s*%?\s*[-\u2013]\s*(\d+(?:\.\d+)?)\s*%?\s*")


@dataclass(frozen=True)
class Region:
    """A stretch of the body, in percent of the length from the head."""

    name: str
    start: float
    stop: float

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[^\W\d_]\w{0,39}", self.name):
            raise WormsightError(
                Option("region"), f" needs a name of letters, digits and _, such as head, not {self.name!r}."
            )
        if not 0 <= self.start < self.stop <= 100:
            raise WormsightError(
                Option("region", str(self)), " must run upwards, between 0 (the head) and 100 (the tail)."
            )
        if self.stop <= 1:
            raise WormsightError(Option("region", str(self)), " is in percent of the length, as head=0-15.")

    def __str__(self) -> str:
        return f"{self.name}={self.start:g}-{self.stop:g}"

    @classmethod
    def of(cls, text: str) -> Region:
        if not (parts := _REGION.fullmatch(text)):
            raise WormsightError(Option("region"), f" is written like head=0-15, not {text.strip()!r}.")
        return cls("_".join(re.split(r"[\s-]+", parts[1])), float(parts[2]), float(parts[3]))


@dataclass(frozen=True)
class Assays:
    regions: tuple[Region, ...] = ()
    spots: tuple[str, ...] = ()  # channels
    stain: str | None = None

    def __post_init__(self) -> None:
        names = {region.name.casefold() for region in self.regions}
        if not len(names) == len(self.regions) <= MAX_REGIONS:
            raise WormsightError(Option("region"), f" takes up to {MAX_REGIONS} regions, each name once.")
        if self.stain not in (None, OIL_RED_O):
            raise WormsightError(Option("stain"), f" knows only {OIL_RED_O}, not {self.stain!r}.")

    @classmethod
    def of(
        cls, regions: str | Iterable[str] = (), spots: str | Iterable[str] = (), stain: str | None = None
    ) -> Assays:
        """From what people type: `Assays.of("head=0-15, gut=20-60", "gfp", "oil-red-o")`."""
        stain = re.sub(r"[\s_]+", "-", (stain or "").strip().lower())
        return cls(
            tuple(map(Region.of, _items(regions))),
            _items(spots),
            {"": None, "none": None, "oro": OIL_RED_O}.get(stain, stain),
        )


def _items(texts: str | Iterable[str]) -> tuple[str, ...]:
    items = (
        item.strip() for text in ([texts] if isinstance(texts, str) else texts) for item in text.split(",")
    )
    return tuple(dict.fromkeys(item for item in items if item not in ("", "none")))
