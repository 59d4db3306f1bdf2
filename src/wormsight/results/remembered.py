"""A results folder remembers the options of its last run, so that a plain rerun changes nothing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from wormsight.errors import Option
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.options import ReadOptions
from wormsight.measure.assays import Assays
from wormsight.measure.profile import DEFAULT_BINS
from wormsight.results import encoding
from wormsight.results.folder import ResultsFolder
from wormsight.segment.settings import SegmentSettings


@dataclass(frozen=True)
class RunOptions:
    """The manifest has a field of each of these names. Fields are called as their options, at any depth."""

    options: ReadOptions = ReadOptions()
    settings: SegmentSettings = SegmentSettings()
    profile_bins: int = DEFAULT_BINS
    assays: Assays = Assays()

    @classmethod
    def of(cls, path: Path) -> RunOptions:
        """The defaults, if there are no results at `path` yet."""
        if not (path / RESULTS_MARKER).is_file():
            return cls()
        folder = ResultsFolder.open(path)
        stored = {field.name: getattr(folder.manifest, field.name) for field in fields(cls)}
        return replace(cls(**stored), options=stored["options"] or _of_the_first_release(folder))


def merged[T](remembered: T, new: T, given: Collection[str]) -> tuple[T, list[Option]]:
    """`new` for the options that were `given`, and otherwise as remembered. Lists those taken over."""
    taken, values = [], {}
    for name, old, value in _values(remembered, new):
        option = name if name in ("channels", "spots", "profile_bins") else name.removesuffix("s")
        if is_dataclass(old):
            values[name], inner = merged(old, value, given)
            taken += inner
        elif old != value and option.removesuffix("_um") not in given:
            values[name] = old
            taken += _as_options(option, old)
    return replace(new, **values), taken  # type: ignore[type-var]


def _values(old: Any, new: Any) -> Iterator[tuple[str, Any, Any]]:
    return ((field.name, getattr(old, field.name), getattr(new, field.name)) for field in fields(old))


def _as_options(name: str, value: Any) -> list[Option]:
    if value is None:
        return [Option("keep-edge")] if name == "border" else []
    if isinstance(value, tuple):
        return [option for item in value for option in _as_options(name, item)]
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return [Option(name.removesuffix("_um").replace("_", "-"), text + "um" * name.endswith("_um"))]


class _AppChoices(msgspec.Struct):
    options: ReadOptions = ReadOptions()


def _of_the_first_release(folder: ResultsFolder) -> ReadOptions:
    """It kept the options only for the app, and a pixel size that was given in each record."""
    app = folder.path / "app.json"
    options = encoding.read(app, _AppChoices, folder.path).options if app.is_file() else ReadOptions()
    names = [name for name, summary in folder.index().items() if not summary.damaged]
    sizes = {folder.read(name).source.pixel_size for name in names[:1] + names[-1:]}
    return replace(options, pixel_size=sizes.pop()) if len(sizes) == 1 else options
