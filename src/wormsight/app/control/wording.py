"""The app's plain words for flags, measurements and errors."""

from collections.abc import Iterable

from wormsight.editing.drawing import UNFINISHED
from wormsight.editing.verdicts import REASONS
from wormsight.errors import Message, Option, WormsightError
from wormsight.images.field import Field
from wormsight.results.doubt import is_open
from wormsight.results.record import Record
from wormsight.wording import number
from wormsight.worm import Flag, Point, Worm

WHY_EXCLUDED = "Excluded. To say why, press   " + "   ".join(
    f"{digit} {reason}" for digit, reason in enumerate(REASONS[1:], start=1)
)
FLAGS = {
    Flag.EDGE: "cut by the edge",
    Flag.OVERLAP: "overlaps another",
    Flag.ODD_SHAPE: "odd shape",
    Flag.ODD_SIZE: "odd size",
    Flag.UNSURE_HEAD: "head unsure",
    Flag.MERGE: "may be two worms",
    Flag.FRAGMENT: "may be only a piece",
    Flag.TANGLE: "a tangle",
    Flag.LIMIT: "outside your limits",
    Flag.MODEL_LIMIT: "outside the model's limits",
}
# Where a control is not called as its option is.
_CONTROLS = {
    "channel": "Stain",
    "unit": "One sample (n)",
    "ignore": "Pool over",
    "where": "Gate",
    "measure": "Show",
    "min-area": "Least area",
    "template": "3 Conditions",
    "out": "Results folder",
}


def control(option: Option) -> str:
    name = _CONTROLS.get(option.name) or option.name.replace("-", " ").capitalize()
    return f"\u201c{name}\u201d" + ("" if option.value is None else f" = {option.value}")


def plain(text: str) -> str:
    return Message(text).worded(control)


def paragraphs(texts: Iterable[str]) -> str:
    """For a narrow panel, in which a long file name must break."""
    return plain(Message.joined("\n\n", texts)).replace("_", "_\u200b")


def explained(error: BaseException) -> str:
    if isinstance(error, WormsightError):
        return plain(error.message)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    if isinstance(error, MemoryError):
        return "There is not enough memory for that."
    return f"That did not work ({type(error).__name__}: {error}). Your earlier edits are saved."


def verdict_on(worm: Worm) -> str:
    """Whether it counts or why not, in two or three words."""
    if worm.rejected:
        return "not a worm" if worm.origin != "model" else "not taken for a worm"
    if worm.is_unexplained:
        return "no outline found"
    if worm.excluded or worm.included:
        return f"excluded: {worm.excluded}" if worm.excluded else "included"
    return ", ".join(words for flag, words in FLAGS.items() if flag in worm.exclusion.split(";"))


def values_at(field: Field, point: Point) -> str:
    """The raw values of one pixel, in every channel."""
    (x, y), (height, width) = map(round, point), field.shape
    if not (0 <= x < width and 0 <= y < height):
        return ""
    values = (f"{name} {pixels[y, x]:g}" for name, pixels in field.channels.items())
    return f"x {x}, y {y}:   " + "   ".join(values)


def status_of(worm: Worm) -> str:
    """Whether the worm counts, and all that is doubtful about it."""
    likely = [f"{worm.confidence:.0%} likely to be one whole worm"] if is_open(worm) else []
    if worm.rejected:
        return " \u00b7 ".join(["Not taken for a worm", *likely, "Include brings it back"])
    if worm.excluded == UNFINISHED:
        return "An unfinished drawing. It counts once you finish or include it."
    if worm.is_unexplained:
        return "Worm-like, but the model could not outline it. Draw the worms here, then delete this."
    verdict = f"Excluded: {worm.excluded}" if worm.excluded else "Included" if worm.included else "Left out"
    flags = [words for flag, words in FLAGS.items() if flag in worm.flags]
    return " \u00b7 ".join([verdict, *likely, *flags])


def measurements(row: dict[str, str], channels: Iterable[str]) -> str:
    """A worm's row of worms.csv, in three lines."""

    def cell(column: str) -> str:
        return number(float(row[column])) if row[column] else "\u2013"

    unit, area, text = ("um", "um2", "\u00b5m") if row.get("area_um2") else ("px", "px", "px")
    signals = (f"{name} {cell(f'{name}_mean_corrected')}" for name in channels)
    return (
        f"Length {cell(f'length_{unit}')} {text}   Width {cell(f'width_{unit}')} {text}\n"
        f"Area {cell(f'area_{area}')} {text}\u00b2\n"
        f"Above background: {', '.join(signals)}"
    )


def size_ranges(record: Record, pixel_size: float | None) -> str:
    sizes = [(worm.length, worm.width) for worm in record.real_worms if worm.midline is not None]
    if not sizes:
        return ""
    scale, unit = (pixel_size, "\u00b5m") if pixel_size else (1, "px")
    lengths, widths = (
        f"{number(scale * min(s))} to {number(scale * max(s))} {unit}" for s in zip(*sizes, strict=True)
    )
    hint = " Give each limit its unit, as 800 um or 120 px." if pixel_size else ""
    return f"This image's worms are {lengths} long, and {widths} wide.{hint}"
