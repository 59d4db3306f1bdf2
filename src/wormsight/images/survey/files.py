"""The input files' names and headers, and a look at as few of them as a decision needs."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.formats import open_image
from wormsight.images.formats.base import SceneHeader
from wormsight.images.survey.looks import Look, pixels_of
from wormsight.images.survey.parts import WORD, Name, Part
from wormsight.images.survey.pattern import Pattern
from wormsight.images.survey.spellings import WEAK_CHANNELS

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a name's bytes that are no text


class Files:
    def __init__(self, images: dict[Path, str], pattern: str | None = None) -> None:
        self.images = images  # each file's name relative to its input
        self.names: dict[Path, Name] = {}  # of those that fit the pattern; the survey settles their parts
        self.scenes: dict[Path, list[SceneHeader]] = {}
        self.unreadable: dict[Path, str] = {}
        self._looks: dict[tuple[Path, int, int], Look | None] = {}
        inputs = {path.parents[image.count("/")] for path, image in images.items()}
        drives = {folder.anchor for folder in inputs}
        start = len(Path(os.path.commonpath(inputs)).as_posix().rstrip("/")) + 1 if len(drives) == 1 else 0
        given = pattern and Pattern(pattern)
        for path in images:
            whole = path.as_posix()
            if name := given.name(whole[start:], whole) if given else Name.of(whole[start:]):
                self.names[path] = name
                self._read_header(path)
        self.names = _without_wells_as_channels(self.names)
        if images and not self.names:
            example = next(iter(images.values()))
            raise WormsightError(
                Option("pattern", pattern), f" fits no file. They are called like {example}."
            )

    def _read_header(self, path: Path) -> None:
        try:
            with open_image(path) as file:
                if _UNDECODED.search(str(path)):
                    raise WormsightError("its name is not valid UTF-8; rename it")
                self.scenes[path] = file.scenes
        except WormsightError as error:
            self.unreadable[path] = error.message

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
        if (path, index, scene) not in self._looks and self.scenes.get(path):
            middle = FieldSource("", (), scene=scene, z=self.scenes[path][scene].sizes.get("z", 1) // 2)
            pixels = pixels_of(middle, ChannelSource("", path, index))
            self._looks[path, index, scene] = None if pixels is None else Look(path, pixels)
        return self._looks.get((path, index, scene))

    def darkness(self, paths: Sequence[Path], index: int = 0, scene: int = 0) -> float:
        """Of one channel over several fields, leaving out those that show nothing."""
        votes = [look.darkness for path in paths if (look := self.look(path, index, scene)) and look.darkness]
        return float(np.median(votes)) if votes else 0.0

    @property
    def written(self) -> list[str]:
        """Every path, as a pattern must fit it."""
        return [name.path for name in self.names.values()]


def _without_wells_as_channels(names: dict[Path, Name]) -> dict[Path, Name]:
    """C03 and D1 are no channels where other files have a well of another row in their place."""

    def before(name: Name, part: Part) -> tuple[str, int]:
        return name.text[: part.start], len(WORD.findall(name.text[part.end :]))

    wells = {
        before(name, well)
        for name in names.values()
        for well in name.having("well")
        if not any(map(well.overlaps, name.having("channel")))
    }
    return {
        path: replace(
            name,
            parts=tuple(p for p in name.parts if p.kind not in WEAK_CHANNELS or before(name, p) not in wells),
        )
        for path, name in names.items()
    }
