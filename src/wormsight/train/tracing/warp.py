"""A random turn, stretch and bend that can be applied to points and undone for pixels, both exactly."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator


@dataclass(frozen=True, eq=False)
class Warp:
    """A linear map about `centre`, then two wavy shears: x by y, and y by the new x."""

    centre: np.ndarray
    matrix: np.ndarray
    waves: np.ndarray  # for each shear: amplitude, frequency and phase
    size: int  # of the square that it maps into

    @classmethod
    def random(cls, rng: Generator, centre: np.ndarray, scale: float, size: int, change: float) -> Warp:
        def turn() -> np.ndarray:
            angle = rng.uniform(0, 2 * np.pi)
            return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

        stretch = np.exp(change * rng.normal(0, 0.09))
        matrix = scale * turn() @ np.diag([stretch * rng.choice([-1, 1]), 1 / stretch]) @ turn()
        frequency = 2 * np.pi / rng.uniform(0.35 * size, 1.2 * size, 2)
        amplitude = change * rng.uniform(0, 0.35, 2) * rng.random() / frequency
        return cls(centre, matrix, np.column_stack([amplitude, frequency, rng.uniform(0, 7, 2)]), size)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        x, y = ((points - self.centre) @ self.matrix.T).T
        x = x + self._shear(0, y)
        return np.column_stack([x, y + self._shear(1, x)]) + self.size / 2

    def sources(self) -> np.ndarray:
        """(size, size, 2): the point that lands on each pixel."""
        steps = np.arange(self.size, dtype=np.float32) - self.size / 2
        y = steps[:, None] - self._shear(1, steps)
        x = steps - self._shear(0, y)
        rows = zip(np.linalg.inv(self.matrix).tolist(), self.centre.tolist(), strict=True)
        return np.dstack([a * x + b * y + offset for (a, b), offset in rows])

    def _shear(self, which: int, position: np.ndarray) -> np.ndarray:
        amplitude, frequency, phase = self.waves[which].tolist()
        return amplitude * np.sin(frequency * position + phase)
