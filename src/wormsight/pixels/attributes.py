"""An image's attribute planes, computed when they are asked for."""

from collections.abc import Iterator, Sequence

import numpy as np

from wormsight.pixels.bank import FilterBank


class Attributes:
    """Of one prepared 8-bit image. With `keep`, no plane is computed twice."""

    def __init__(self, image: np.ndarray, keep: bool = False) -> None:
        self.image = image
        self._keep = keep
        self._kept: dict[str, np.ndarray] = {}

    def planes(
        self, bank: FilterBank, names: Sequence[str] | None = None
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Float32 planes with their names, in the bank's order. Only the filters behind `names` are run."""
        wanted = set(bank.names if names is None else names)
        for item in bank.filters():
            if wanted.isdisjoint(item.names):
                continue
            found = self._kept
            if not all(name in found for name in item.names):
                planes = (np.asarray(p, np.float32) for p in item.function(self.image, *item.arguments))
                found = dict(zip(item.names, planes, strict=True))
                if self._keep:
                    self._kept.update(found)
            yield from ((name, found[name]) for name in item.names if name in wanted)

    def rows(self, bank: FilterBank, pixels: np.ndarray) -> np.ndarray:
        """A row for each of the flat pixel indices, and a column for each attribute."""
        return np.stack([plane.ravel()[pixels] for _, plane in self.planes(bank)], axis=1)
