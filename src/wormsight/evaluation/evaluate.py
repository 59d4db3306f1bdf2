"""Scoring a results folder, into its `evaluation` subfolder."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from wormsight.atomic import write_atomically
from wormsight.evaluation.cases import reviewed_cases, truth_cases
from wormsight.evaluation.picture import areas_jpeg
from wormsight.evaluation.scores import score_image
from wormsight.evaluation.summary import ScoreSummary, summarise
from wormsight.progress import Progress, unwatched
from wormsight.results.cells import header_text, rows_text
from wormsight.results.derived import union
from wormsight.results.folder import ResultsFolder
from wormsight.results.naming import picture_path


@dataclass(frozen=True)
class Evaluation:
    images: dict[str, dict[str, float]]  # each image's scores
    summary: dict[str, ScoreSummary]
    notes: list[str]
    path: Path  # of the tables and pictures


def evaluate(
    folder: Path | str | ResultsFolder,
    truth: Path | str | None = None,
    *,
    pictures: bool = True,
    progress: Progress = unwatched,
) -> Evaluation:
    """Score the worms against a COCO file or another results folder.

    Without `truth`, score the model's original worms against the reviewed ones.
    """
    folder = ResultsFolder.open(folder)
    notes: list[str] = []
    total, cases = (
        reviewed_cases(folder, notes.append)
        if truth is None
        else truth_cases(folder, Path(truth), notes.append)
    )
    out, images = folder.path / "evaluation", {}
    shutil.rmtree(out / "areas", ignore_errors=True)  # they may show another truth
    for suffix in (".svg", ".pdf"):
        (out / f"scores{suffix}").unlink(missing_ok=True)
    for done, case in enumerate(cases, start=1):
        images[case.name] = score_image(case.truth, case.predicted, case.shape, case.complete, case.ignored)
        if pictures:
            write_atomically(picture_path(out / "areas", case.name, ".jpg"), areas_jpeg(case))
        progress(done, total)
    if empty := sum(not scores["n_true"] and not scores["n_predicted"] for scores in images.values()):
        notes.append(f"Rightly empty, which scores 0 and lowers the means: {empty} of {total} images.")
    summary = summarise(images.values())
    _write_table(out / "scores.csv", "image", images)
    _write_table(out / "summary.csv", "measure", {key: figure._asdict() for key, figure in summary.items()})
    return Evaluation(images, summary, notes, out)


def _write_table(path: Path, heading: str, rows: dict[str, dict[str, float]]) -> None:
    columns = union(rows.values())
    lines = [rows_text(name, columns, [_rounded(row)]) for name, row in rows.items()]
    write_atomically(path, "".join([header_text(columns, heading), *lines]).encode())


def _rounded(row: dict[str, float]) -> dict[str, float]:
    return {
        key: round(value, 6) if value % 1 else int(value) for key, value in row.items() if value is not None
    }
