"""A results folder's worms, for other programs."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from wormsight.atomic import write_atomically
from wormsight.errors import Option, WormsightError
from wormsight.exchange.coco_export import coco_content
from wormsight.exchange.label_images import OWN_ENDING, label_tiff
from wormsight.exchange.labels import Outcome
from wormsight.exchange.matching import stem_of
from wormsight.geometry.mask import neighbour_pairs
from wormsight.images.listing import RESULTS_MARKER
from wormsight.images.names import without_suffix
from wormsight.progress import Progress, unwatched
from wormsight.results.folder import ResultsFolder
from wormsight.results.models import find_model
from wormsight.results.naming import picture_path
from wormsight.results.record import Record
from wormsight.segment.model import Model, load_model, model_of
from wormsight.wording import counted

FORMATS = ("coco", "labels", "rois", "segbio", "editor")
_Writer = Callable[[Record], dict[str, bytes]]  # each file's content, by what follows the image's stem


def export_labels(
    folder: ResultsFolder | Path | str,
    format: str,
    out: Path | str,
    *,
    model: Model | Path | str | None = None,
    progress: Progress = unwatched,
) -> Outcome:
    """Every worm, flagged or not, as one COCO file or as a folder with files for each image.

    `model` serves the format "editor", whose layers come from the model that found the worms.
    """
    if format not in FORMATS:
        raise WormsightError(f"The format is one of {', '.join(FORMATS)}, not {format!r}.")
    results = ResultsFolder.open(folder)
    out, outcome, left_out = Path(out), Outcome(), results.left_out()
    names = [name for name in results.names() if name not in left_out]
    if left_out:
        name, reason = next(iter(left_out.items()))
        outcome.notes.append(f"Left out {counted(len(left_out), 'image')}, such as {name} ({reason}).")
    outcome.problems += results.damage()

    def records() -> Iterator[Record]:
        for done, name in enumerate(names, start=1):
            yield results.read(name)
            progress(done, len(names))

    if format != "coco":
        _write_files(records(), names, format, out, _writer(format, model, results.path), outcome)
        return outcome
    out = out / "coco.json" if out.is_dir() else out
    is_stored_state = results.path in out.resolve().parents and (
        out.name in (RESULTS_MARKER, "index.json") or out.parent.name in ("records", "measurements")
    )
    if is_stored_state or (out.exists() and out.suffix.lower() != ".json"):
        raise WormsightError(f"{out} is needed as it is; choose another name, ending in .json.")
    write_atomically(out, coco_content(_counted(record, outcome) for record in records()))
    return outcome


def _counted(record: Record, outcome: Outcome) -> Record:
    outcome.images, outcome.worms = outcome.images + 1, outcome.worms + len(record.real_worms)
    return record


def _write_files(
    records: Iterator[Record], names: list[str], format: str, out: Path, write: _Writer, outcome: Outcome
) -> None:
    is_one_file = len(names) == 1 and out.suffix.lower() == {"labels": ".tif", "rois": ".zip"}.get(format)
    if out.is_file() and not is_one_file:
        raise WormsightError(f"{out} is a file, and the format {format} needs a folder.")
    stems = Counter(map(_rough_stem, names))
    overlapping = incomplete = excluded = 0
    for record in records:
        source = record.source
        stem = source.name if stems[_rough_stem(source.name)] > 1 else stem_of(source)
        try:
            files = {
                out if is_one_file else picture_path(out, stem, end): data
                for end, data in write(record).items()
            }
            if set(map(Path.resolve, files)) & set(map(Path.resolve, source.paths)):
                raise WormsightError(f"{source.name}: exporting to {out} would overwrite the image itself")
        except WormsightError as error:
            outcome.problems.append(error.message)
            continue
        for path, content in files.items():
            write_atomically(path, content)
        masks = [worm.mask for worm in _counted(record, outcome).real_worms]
        overlapping += any(masks[i].shared_area(masks[j]) for i, j in neighbour_pairs(masks))
        incomplete += not record.countable
        excluded += sum(not worm.included for worm in record.real_worms)
    if overlapping and format != "rois":
        outcome.notes.append(
            f"This format cannot hold overlaps: in {overlapping} of the images, shared pixels went to the "
            "smaller worm. The formats coco and rois keep them."
        )
    if excluded and format != "rois":
        outcome.notes.append(
            f"This format cannot say which worms are left out of the statistics ({excluded:,} here)."
            " The formats coco and rois do."
        )
    if incomplete and format != "rois":
        outcome.notes.append(
            f"In {incomplete} of the images some worms have no label; only coco and rois record that."
        )


def _rough_stem(name: str) -> str:
    """Equal for any two images whose files would be exported under one name, such as a.tif and A.png."""
    return without_suffix(name).casefold()


def _writer(format: str, model: Model | Path | str | None, folder: Path) -> _Writer:
    """A format's libraries are imported only when it is asked for."""
    if format == "labels":
        return lambda record: {OWN_ENDING: label_tiff(record.real_worms, record.shape)}
    if format == "rois":
        from wormsight.exchange.rois_export import roi_set

        return lambda record: {"_rois.zip": roi_set(record.real_worms, record.countable)}

    from wormsight.exchange.segbio_export import editor_files, training_files

    if format == "segbio":
        return training_files

    @cache
    def model_with(digest: str) -> Model | None:
        given = load_model(Path(model)) if isinstance(model, Path | str) else model
        if given and given.file.digest == digest:
            return given
        file = find_model(folder, digest)
        return model_of(file) if file else None

    def editor(record: Record) -> dict[str, bytes]:
        if record.model and not model_with(record.model):
            raise WormsightError(
                f"{record.source.name}: its layers come from another model; give it with ", Option("model")
            )
        return editor_files(record, model_with(record.model) if record.model else None)

    return editor
