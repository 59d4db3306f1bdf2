"""Label pictures among the images. Segmented too, they would have every worm counted twice."""

import re
from pathlib import Path

import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.appearance import is_painted
from wormsight.images.formats import open_image
from wormsight.images.names import parts_of, without_suffix

_WORDS = (
    r"cp_masks|masks?|labell?ed|labels?|(simple )?seg(mentation)?|ground_truth|gt|binary|roi[-_ ]?set|rois?"
)
# What a label file's name adds to its image's: "_mask", "_ROIs", "masks/" and the like.
ADDITION = re.compile(rf"[-_ .]+({_WORDS})(?![a-z])|(?<![^/])({_WORDS})([-_ .]+|(?=/|$))", re.IGNORECASE)
EDITOR_LAYER = re.compile(r"_(boundary|seed)\.png$")


def without_additions(name: str, only_last: bool = False) -> str:
    name = re.sub("_(measures|annotations)$", "", name)
    if only_last:
        return re.sub(rf"(?i)[-_ .]+({_WORDS})$", "", name)
    return "/".join(filter(None, ADDITION.sub("", name).split("/")))


def label_pictures(names: dict[Path, str]) -> list[Path]:
    """Those that are named as the labels of another of the files, and look it."""

    def stem(name: str) -> str:
        return parts_of(without_suffix(name))[-1].casefold()

    marked = {path for path, name in names.items() if ADDITION.search(name) or EDITOR_LAYER.search(name)}
    images = {stem(name) for path, name in names.items() if path not in marked}
    return [
        path
        for path, name in names.items()
        if path in marked
        and stem(without_additions(without_suffix(EDITOR_LAYER.sub("", name)))) in images
        and _is_painted(path)
    ]


def _is_painted(path: Path) -> bool:
    try:
        with open_image(path, as_labels=True) as file:
            return is_painted(np.atleast_3d(file.plane(0, 0, 0, 0, 0))[..., 0])
    except WormsightError:  # it is then reported as an image that cannot be read
        return False
