"""The input files' headers, and a look at the pixels of as few of them as a decision needs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.appearance import COLOURS, darkness_of_objects, signal_colour, thumbnail
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.formats import open_image
from wormsight.images.formats.base import Scene
from wormsight.images.names import GUID
from wormsight.images.read import read_pixels

Channels = tuple[ChannelSource, ...]  # of one field; the first is segmented
LONE_CHANNEL = "intensity"  # the name of a channel that has none
_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a name's bytes that are no text


@dataclass
class Pairing:
    fields: list[Channels] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: dict[Path, str] = field(default_factory=dict)
    doubts: dict[Path, str] = field(default_factory=dict)  # files that may be one field's, and the question
    paged: set[Path] = field(default_factory=set)  # files whose pages the user called channels


@dataclass(frozen=True, eq=False)
class Look:
    thumbnail: np.ndarray
    darkness: float  # of its objects: above 0 in bright-field
    colour: str | None


class Survey:
    def __init__(self, names: dict[Path, str]) -> None:
        self.names = names
        self.scenes: dict[Path, list[Scene]] = {}
        self.unreadable: dict[Path, str] = {}
        self._looks: dict[tuple[Path, int, int], Look | None] = {}
        for path in names:
            try:
                with open_image(path) as file:
                    if _UNDECODED.search(str(path)):
                        raise WormsightError("its name is not valid UTF-8; rename it")
                    self.scenes[path] = file.scenes
            except WormsightError as error:
                self.unreadable[path] = str(error)
        start = len(os.path.commonpath([path.parent for path in names])) if names else 0
        # Where channels are spelled: the path below the common folder, less IDs that differ in every file.
        self.texts = {path: GUID.sub("", path.as_posix()[start:].lstrip("/")) for path in names}

    def channel_names(self, path: Path, scene: int = 0) -> list[str]:
        """As recorded, or else ch1, ch2 and so on. Empty for a file that cannot be read."""
        scenes = self.scenes.get(path)
        names = [channel.name.strip() for channel in scenes[scene].channels] if scenes else []
        return [
            name if name and names.count(name) == 1 else f"{name or 'ch'}{number}"
            for number, name in enumerate(names, start=1)
        ]

    def look(self, path: Path, index: int = 0, scene: int = 0) -> Look | None:
        """At a channel's middle plane. None for a file that cannot be read."""
        key = path, index, scene
        if key not in self._looks:
            try:
                self._looks[key] = self._look(*key) if self.scenes.get(path) else None
            except WormsightError:  # reading the field will report it
                self._looks[key] = None
        return self._looks[key]

    def _look(self, path: Path, index: int, scene: int) -> Look:
        source = FieldSource("", (), scene=scene, z=self.scenes[path][scene].sizes.get("z", 1) // 2)
        with open_image(path) as file:
            pixels = read_pixels(file, source, ChannelSource("", path, index))
        small = thumbnail(pixels)
        colour = signal_colour(pixels) if small.ndim == 3 else None
        if small.ndim == 3:
            small = small[..., COLOURS.index(colour)].copy() if colour else small.mean(axis=2)
        return Look(small, darkness_of_objects(small), colour)

    def darkness(self, paths: Sequence[Path], index: int = 0, scene: int = 0) -> float:
        """Of one channel over several fields, leaving out those that show nothing."""
        votes = [look.darkness for path in paths if (look := self.look(path, index, scene)) and look.darkness]
        return float(np.median(votes)) if votes else 0.0
