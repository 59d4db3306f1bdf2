"""The fields in one file: one for each position, and for each plane that the user asked for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from wormsight.errors import Message, Option, WormsightError
from wormsight.images.field import FieldSource
from wormsight.images.formats.base import SceneHeader
from wormsight.images.options import PROJECTIONS, STACK_AXES, ReadOptions

PAGES_ARE_CHANNELS = "channels"
_KINDS = {
    "z": "a z-stack of {} planes",
    "time": "a time series of {} frames",
    "page": "a stack of {} pages that are not marked as channels, depths or times",
}


def position_suffixes(scenes: Sequence[SceneHeader]) -> list[str]:
    """What follows the file's name in the name of each of its positions."""
    if len(scenes) == 1:
        return [""]
    names = [scene.name.replace("/", " ").replace("\\", " ").strip() for scene in scenes]
    is_distinct = all(names) and len(set(names)) == len(names)
    return [f"#{name if is_distinct else number}" for number, name in enumerate(names, start=1)]


def chosen_planes(source: FieldSource, scene: SceneHeader, options: ReadOptions) -> list[FieldSource]:
    axes = {axis: size for axis in STACK_AXES if (size := scene.sizes.get(axis, 1)) > 1}
    if source.page == PAGES_ARE_CHANNELS:
        del axes["page"]
    if undecided := [axis for axis in axes if getattr(options, axis) is None]:
        kinds = " and ".join(_KINDS[axis].format(axes[axis]) for axis in undecided)
        hint = "; if the pages are channels, give ", Option("channels", "bright=1,gfp=2")
        raise WormsightError(
            f"it is {kinds}; give ",
            Message.joined(" and ", map(Option, undecided)),
            " with a number for one plane, max, min or mean for a projection, or all for every frame",
            *(hint if "page" in undecided else ()),
        )
    choices = [_choices(axis, size, str(getattr(options, axis))) for axis, size in axes.items()]
    return [
        replace(
            source,
            name=source.name + "".join(suffix for _, suffix in picked),
            **{axis: choice for axis, (choice, _) in zip(axes, picked, strict=True)},  # type: ignore[arg-type]
        )
        for picked in product(*choices)
    ]


def _choices(axis: str, size: int, choice: str) -> list[tuple[int | str, str]]:
    """Each choice on one axis, with what it adds to the field's name."""
    if choice == "all":
        # Padded to a fixed width, so that the names sort, and do not read as wells.
        return [(index, f"#{axis}{index + 1:04d}") for index in range(size)]
    if choice in PROJECTIONS:
        return [(choice, "")]
    if int(choice) > size:
        raise WormsightError(
            f"it is {_KINDS[axis].format(size)}, so ", Option(axis, choice), " is past its end"
        )
    return [(int(choice) - 1, "")]
