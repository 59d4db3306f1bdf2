"""Image files of every format behind one interface. A format's library is imported when it is needed."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from pkgutil import resolve_name

from wormsight.errors import WormsightError
from wormsight.images import limits
from wormsight.images.faults import blaming
from wormsight.images.formats.base import ImageFile

SUFFIXES = frozenset(
    {".tif", ".tiff", ".btf", ".tf8", ".stk", ".lsm", ".png", ".jpg", ".jpeg", ".bmp", ".czi", ".nd2", ".lif"}
)
# A file's first bytes decide, since a wrong suffix is common.
_READERS = {
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "tiff:TiffImage",
    (b"\x89PNG", b"\xff\xd8\xff", b"BM"): "picture:Picture",
    (b"ZISRAWFILE",): "czi:CziImage",
    (b"\xda\xce\xbe\x0a", b"\0\0\0\x0cjP  "): "nikon:Nd2Image",
    (b"\x70\0\0\0",): "leica:LifImage",
    (b"MATLAB",): "matlab:MatlabImage",
}


@contextmanager
def open_image(path: Path, *, as_labels: bool = False) -> Iterator[ImageFile]:
    """Any failure within the block names the file. `as_labels` gives stored numbers and not their colours."""
    with blaming(path):
        limits.check_file(path, limits.MAX_IMAGE_BYTES)
        with path.open("rb") as file:
            start = file.read(16)
        reader = next((name for signatures, name in _READERS.items() if start.startswith(signatures)), None)
        if reader is None:
            raise WormsightError("not an image (TIFF, PNG, JPEG, BMP, CZI, ND2 or LIF)")
        with closing(resolve_name(f"{__name__}.{reader}")(path, as_labels)) as image:
            planes = 0
            for scene in image.scenes:
                limits.check_shape(scene.shape)
                limits.check_limit("channels", len(scene.channels), limits.MAX_CHANNELS)
                planes += len(scene.channels) * math.prod(scene.sizes.values())
            limits.check_limit("planes", planes, limits.MAX_PLANES)
            yield image
