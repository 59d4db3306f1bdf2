"""Step 5: where the tables are, outlines for other programs, and the model's scores."""

from functools import partial
from itertools import count
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.tasks import Task
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.pages import page, table_text
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import label
from wormsight.errors import WormsightError
from wormsight.evaluation.evaluate import Evaluation, evaluate
from wormsight.evaluation.summary import TITLES
from wormsight.exchange.exporting import export_labels
from wormsight.exchange.labels import Outcome
from wormsight.wording import counted

_FORMATS = {
    "rois": "ImageJ / Fiji ROI sets",
    "labels": "Label images (TIFF)",
    "editor": "Labels, boundary and seed layers, and sizes",
    "coco": "COCO (one JSON file)",
    "segbio": "SegBio training folders",
}
_CAVEAT = "<p>An outline that you left as it was counts as perfect, so the overlaps are flattering.</p>"
_FILES = {
    "worms.csv": "One row for each worm: its sizes and intensities. It follows your edits.",
    "profiles.csv": "Intensity and width from head to tail.",
    "overlays": "A picture of each image with its outlines.",
    "report.html": "The report of step 4.",
    "figures": "Its figures, as SVG and PDF.",
    "tables.xlsx": "Its tables for Excel, with a sheet for Prism.",
    "lipids.html": "The report of Lipids. Its figures and tables begin with \u201clipids\u201d too.",
}


class Export(Step):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.stage = self.page = page()
        self.formats = {
            name: self.button(f"{text}\u2026", partial(self._export, name)) for name, text in _FORMATS.items()
        }
        self.add(
            label("Tables and figures", "heading"),
            self.primary("Show the results folder", self._show_folder),
            label("Outlines, for other programs", "heading"), *self.formats.values(),
            label("How good was the model?", "heading"),
            self.button("Score it against my corrections", self._score),
        )  # fmt: skip
        self.column.addStretch()

    def enter(self) -> None:
        project = self.hub.project
        self.hub.retire_reports()
        rows = [
            [name, text, "" if (project.folder.path / name).exists() else "Not made yet, or out of date"]
            for name, text in _FILES.items()
        ]
        self.page.setHtml("<h2>Everything is saved in the results folder</h2>" + table_text([""] * 3, rows))

    def _show_folder(self) -> None:
        folder = self.hub.project.folder
        self.hub.tasks.start(
            "folder",
            lambda _: folder.tables_are_current() or folder.write_tables(),
            lambda _: show_outside(folder.path),
            "Updating the tables",
        )

    def _export(self, format: str) -> None:
        folder = self.hub.project.folder
        self.hub.require_idle()
        if self.hub.tasks.busy("export"):
            raise WormsightError("Another export is still being written.")
        if chosen := QFileDialog.getExistingDirectory(
            self, "Choose a folder to export to", str(folder.path.parent)
        ):
            # A folder of its own, so that label images never land among the images, or on other files.
            places = (Path(chosen) / f"wormsight {format}{f' {n}' if n > 1 else ''}" for n in count(1))
            out = next(place for place in places if not place.exists())
            out.mkdir()
            self.hub.tasks.start(
                "export",
                lambda task: export_labels(folder, format, out, progress=task.progress),
                partial(self._report, out),
                "Exporting",
            )

    def _report(self, out: Path, outcome: Outcome) -> None:
        done = f"Exported {counted(outcome.worms, 'worm')} in {counted(outcome.images, 'image')} to {out}."
        self.hub.say("\n".join([" ".join([done, *outcome.notes]), *outcome.problems]), bool(outcome.problems))

    def _score(self) -> None:
        folder = self.hub.project.folder

        def score(task: Task) -> Evaluation:
            from wormsight.experiment.figures.scores import write_scores_figure

            evaluation = evaluate(folder, progress=task.progress)
            write_scores_figure(evaluation.images, evaluation.path)
            return evaluation

        self.hub.tasks.start("scores", score, self._show_scores, "Scoring")

    def _show_scores(self, evaluation: Evaluation) -> None:
        rows = [
            [TITLES[key], f"{figure.mean:.3f}", "" if figure.sd is None else f"{figure.sd:.3f}"]
            for key, figure in evaluation.summary.items()
            if not key.startswith("s") or key == "sq"
        ]
        title = f"<h2>The model against your corrections, in {counted(len(evaluation.images), 'image')}</h2>"
        self.page.setHtml(title + _CAVEAT + table_text(["", "Mean", "SD"], rows))
        self.hub.say(" ".join([*evaluation.notes, f"The scores are in {evaluation.path}"]))
