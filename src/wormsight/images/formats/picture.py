"""PNG, JPEG and BMP, through Pillow. Pixels stay as stored: an EXIF rotation is not applied, as in ImageJ."""

from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from wormsight.errors import WormsightError
from wormsight.images.formats.base import Channel, SceneHeader, number_in, without_palette

Image.MAX_IMAGE_PIXELS = None  # `open_image` applies the project's own limit, from the header


class Picture:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._path, self._as_labels = path, as_labels
        self._image = image = Image.open(path, formats=("PNG", "JPEG", "BMP"))
        # Asking a PNG for its EXIF would decode it.
        exif = image.getexif().get_ifd(ExifTags.IFD.Exif) if "exif" in image.info else {}
        seconds = exif.get(ExifTags.Base.ExposureTime)
        speed = number_in(exif.get(ExifTags.Base.ISOSpeedRatings))
        self._deep_colour = image.mode in ("RGB", "RGBA") and ";16B" in str(image.tile[0].args)
        self.scenes = [
            SceneHeader(
                (image.height, image.width),
                (Channel(exposure=1000 * float(seconds) if seconds else None, gain=speed),),
                {"page": getattr(image, "n_frames", 1) if image.format == "PNG" else 1},
                in_colour=len(image.getbands()) >= 3,
            )
        ]

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        image = self._image
        if self._deep_colour:  # Pillow would drop the lower eight bits
            pixels = cv2.imdecode(np.fromfile(self._path, np.uint8), cv2.IMREAD_UNCHANGED)
            if pixels is None:
                raise WormsightError("the file is truncated or damaged")
            return pixels[..., 2::-1]
        image.seek(page)
        if image.mode == "P" and not self._as_labels:
            return without_palette(np.array(image), np.reshape(image.getpalette() or [], (-1, 3)))
        if self._as_labels and image.mode in ("LA", "RGBA"):
            return _painted_on_a_layer(np.array(image.convert("RGBA")))
        if image.mode in ("LA", "RGBA", "CMYK"):
            return np.array(image.convert("L" if image.mode == "LA" else "RGB"))
        return np.array(image)

    def close(self) -> None:
        self._image.close()


def turns_within_its_frame(path: Path) -> bool:
    """Whether a JPEG's EXIF tag asks for a turn or mirroring that the picture's size would not betray."""
    if path.suffix.lower() not in (".jpg", ".jpeg"):
        return False
    with suppress(UnidentifiedImageError), Image.open(path, formats=("JPEG",)) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
        return orientation in range(2, 9 if image.width == image.height else 5)
    return False


def _painted_on_a_layer(rgba: np.ndarray) -> np.ndarray:
    """What is transparent is background, whatever colour it hides, and the paint may be black."""
    alpha = rgba[..., 3]
    painted = alpha >= alpha.max() / 2
    colours = rgba[..., :3] * painted[..., None]
    return colours if painted.all() or colours.any() else painted.view(np.uint8)
