"""Which files under a source are labels, of what format, and of which image."""

from functools import partial
from pathlib import Path, PurePosixPath

from wormsight.errors import WormsightError
from wormsight.exchange.coco import read_coco
from wormsight.exchange.label_images import OWN_ENDING, read_label_image
from wormsight.exchange.labels import Labels, Outlines
from wormsight.images.field import Field
from wormsight.images.label_files import ADDITION, EDITOR_LAYER, without_additions
from wormsight.images.listing import list_files

PICTURES = (".png", ".tif", ".tiff", ".bmp")
_SUFFIXES = (*PICTURES, ".json", ".zip", ".roi", ".mat", ".npy")


def find_labels(
    source: Path, images: Path | None, worm_width: float | None
) -> tuple[list[Labels], list[Path], list[str]]:
    """The labels in a file or folder, the pictures among them, which are no images, and the problems."""
    is_shared = images is not None and images.resolve() == source.resolve()
    listing = list_files([source], [images] if images and not is_shared else [], _SUFFIXES)
    names, problems = listing.names, listing.problems
    others = [path for path in names if path.suffix.lower() not in PICTURES]
    stems = {
        path.parent / stem for path in others for stem in (path.stem, without_additions(path.stem, True))
    }
    labels, pictures = [], []
    for path, name in names.items():
        if path.suffix.lower() in PICTURES and source.is_dir():
            if EDITOR_LAYER.search(name) and Path(EDITOR_LAYER.sub("", str(path))) in stems:
                pictures.append(path)
                continue
            if not ADDITION.search(name) and (is_shared or path.with_suffix("") in stems):
                continue
        try:
            found = _labels_in(path, name, source.is_dir(), worm_width)
        except WormsightError as error:
            problems.append(error.message)
        else:
            labels += found
            pictures += [path] * (path.suffix.lower() in PICTURES)
    return labels, pictures, problems


def _labels_in(path: Path, name: str, is_in_folder: bool, worm_width: float | None) -> list[Labels]:
    """A format's libraries are imported only for a file of that format."""
    suffix, stem = path.suffix.lower(), name.removesuffix(path.suffix)
    if suffix in PICTURES:
        return [
            Labels(
                path,
                stem,
                partial(_read_picture, path),
                read_as_part=partial(_read_picture, path, is_one_worm=True),
                may_be_turned=not name.endswith(OWN_ENDING),
            )
        ]
    if suffix in (".zip", ".roi"):
        from wormsight.exchange.rois import read_rois

        read = partial(read_rois, path, worm_width=worm_width)
        return [Labels(path, stem, read, read_as_part=read)]
    if suffix == ".json" and not stem.endswith("_annotations"):
        return [image.labels() for image in read_coco(path)]

    from wormsight.exchange import segbio

    if suffix == ".json":
        if segbio.is_annotation_file(path):
            return [Labels(path, stem, partial(segbio.read_annotations, path))]
        return [image.labels() for image in read_coco(path)]
    if suffix == ".npy":
        return [Labels(path, stem, partial(segbio.read_editor_labels, path))]
    if name.endswith("_measures.mat"):
        return [Labels(path, stem, partial(segbio.read_measures, path))]
    if path.name == "out.mat":
        folder = PurePosixPath(name).parent
        return [segbio.training_folder(path, str(folder) if folder.name else path.parent.name)]
    if is_in_folder:  # head clicks and the like, which are read with the file that they belong to
        return []
    raise WormsightError(
        f"{path}: not labels that can be imported (COCO, a label image in PNG or TIFF, ImageJ ROIs, or "
        "SegBio's out.mat, _measures.mat, _annotations.json or .npy)"
    )


def _read_picture(path: Path, field: Field, is_one_worm: bool = False) -> Outlines:
    return read_label_image(path, field.shape, is_one_worm)
