"""The stated limits on input, which are checked before memory is taken."""

from pathlib import Path

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Shape

MAX_PIXELS = 500_000_000  # of one plane
MAX_CHANNELS = 64
MAX_PLANES = 1_000_000  # in one file, over all its positions and axes
MAX_OBJECTS = 50_000  # in one image
MAX_OUTLINE = 10_000_000  # pixels along one polygon
MAX_IMAGE_BYTES = 10**12  # planes are read one at a time
MAX_LABEL_BYTES = 2 * 10**9  # of a file that is read whole, once unpacked


def check_limit(what: str, amount: int, limit: int) -> None:
    if amount > limit:
        raise WormsightError(f"{amount:,} {what} are more than the limit of {limit:,}")


def check_shape(shape: Shape) -> None:
    height, width = shape
    if min(shape) < 1:
        raise WormsightError(f"a size of {width} x {height} pixels is no picture")
    check_limit(f"pixels ({width:,} x {height:,})", height * width, MAX_PIXELS)


def check_file(path: Path, limit: int) -> None:
    size = path.stat().st_size
    if not size:
        raise WormsightError("the file is empty")
    check_limit("bytes", size, limit)
