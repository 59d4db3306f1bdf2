"""Step 5: where the tables are, outlines for other programs, and the model's scores."""

from functools import partial
from itertools import count
from pathlib import Path

from qtpy.QtWidgets import QFileDialog

from wormsight.app.tasks import Task
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Step, show_outside
from wormsight.app.view.widgets import Card, CardPage, label
from wormsight.errors import WormsightError
from wormsight.evaluation.evaluate import Evaluation, evaluate
from wormsight.exchange.exporting import export_labels
from wormsight.exchange.labels import Outcome
from wormsight.wording import counted

_FORMATS = {  # the button, and what it is for
    "rois": ("For ImageJ or Fiji", "A set for the ROI Manager beside each image's name"),
    "labels": ("As label images", "A TIFF for each image, in which a pixel holds its worm's number"),
    "coco": ("As a COCO file", "One JSON file, for training other programs"),
    "editor": ("As from SegBio's editor", "Labels, boundary and seed layers, and sizes"),
    "segbio": ("For training SegBio", "Folders of MATLAB files"),
}
_FILES = {  # what it is, what it holds, and the step that makes it
    "worms.csv": ("Every worm", "Its size, posture and intensities, and whether it counts.", ""),
    "images.csv": ("Every image", "Its number of worms, and anything that went wrong.", ""),
    "profiles.csv": ("From head to tail", "Intensity and width along each worm.", ""),
    "spots.csv": ("Every spot", "Its place, size and brightness.", "Settings"),
    "overlays": ("Pictures with outlines", "One for each image, to check or to show.", ""),
    "report.html": ("The report", "Plots, statistics and a text for your methods.", "Results"),
    "figures": ("Its figures", "As SVG and PDF, for a paper.", "Results"),
    "tables.xlsx": ("Its tables", "For Excel, with a sheet for Prism.", "Results"),
    "lipids.html": ("The lipid count", "Its report, with figures and tables.", "Lipids"),
}
_SCORES = {
    "recall": "Of your worms, it had found",
    "precision": "Of its outlines, you kept",
    "heads": "Its heads were right in",
    "sq": "Its outlines overlap yours by",
}


class ExportStep(Step):
    def __init__(self, overlay: Overlay) -> None:
        super().__init__(overlay)
        self.summary, self.scores = label(style="quiet"), label()
        self.files = {name: self.button("", partial(self._open, name)) for name in _FILES}
        cards = [
            Card(title, f"{text}  ({name})", self.files[name]) for name, (title, text, _) in _FILES.items()
        ]
        self._cards = dict(zip(_FILES, cards, strict=True))
        self.page = CardPage(
            label("Everything is saved in the results folder", "title"), self.summary,
            label("These follow your edits", "heading"), *cards[:5],
            label("These are made when you ask, and set aside when you edit", "heading"), *cards[5:],
        )  # fmt: skip
        self.add(
            self.primary("Show the results folder", partial(self._open, ""), "Return"),
            label("Outlines, for other programs", "heading"),
            *(
                self.button(f"{t}\u2026", partial(self._export, n), tip=tip)
                for n, (t, tip) in _FORMATS.items()
            ),
            label("How good was the model?", "heading"),
            label("Its own outlines are set against those of the images that you accepted.", "quiet"),
            self.button("Score it against my corrections", self._score),
            self.scores,
        )
        self.column.addStretch()

    def enter(self) -> None:
        self.app.retire_reports()

    def refresh(self) -> None:
        folder, summaries = self.app.project.folder, self.app.queue.summaries.values()
        worms, included = sum(s.worms for s in summaries), sum(s.included for s in summaries)
        self.summary.setText(
            f"{included:,} of {counted(worms, 'worm')} count, in {counted(len(summaries), 'image')}."
            f" You have accepted {self.app.queue.reviewed:,} of the images."
        )
        for name, (*_, step) in _FILES.items():
            is_there = not step or (folder.path / name).exists()
            self._cards[name].setVisible(is_there or step != "Settings")  # few experiments count spots
            self.files[name].setText("Open" if is_there else f"Make it in {step}\u2026")

    def _open(self, name: str) -> None:
        folder, step = self.app.project.folder, _FILES[name][2] if name else ""
        if step and not (folder.path / name).exists():
            self.app.step_wanted.emit(step)
            return
        self.app.tasks.start(
            "folder",
            lambda _: folder.tables_are_current() or folder.write_tables(),
            lambda _: show_outside(folder.path / name),
            "Updating the tables",
        )

    def _export(self, format: str) -> None:
        folder = self.app.project.folder
        self.app.require_idle()
        if self.app.tasks.busy("export"):
            raise WormsightError("Another export is still being written.")
        if chosen := QFileDialog.getExistingDirectory(
            self, "Choose a folder to export to", str(folder.path.parent)
        ):
            # A folder of its own, so that label images never land among the images, or on other files.
            paths = (Path(chosen) / f"wormsight {format}{f' {n}' if n > 1 else ''}" for n in count(1))
            out = next(path for path in paths if not path.exists())
            out.mkdir()
            self.app.tasks.start(
                "export",
                lambda task: export_labels(folder, format, out, progress=task.progress),
                partial(self._report, out),
                "Exporting",
            )

    def _report(self, out: Path, outcome: Outcome) -> None:
        done = f"Exported {counted(outcome.worms, 'worm')} in {counted(outcome.images, 'image')} to {out}."
        self.app.say("\n".join([" ".join([done, *outcome.notes]), *outcome.problems]), bool(outcome.problems))

    def _score(self) -> None:
        folder = self.app.project.folder

        def score(task: Task) -> Evaluation:
            from wormsight.experiment.figures.scores import write_scores_figure

            evaluation = evaluate(folder, progress=task.progress)
            write_scores_figure(evaluation.images, evaluation.path)
            return evaluation

        self.app.tasks.start("scores", score, self._show_scores, "Scoring")

    def _show_scores(self, evaluation: Evaluation) -> None:
        summary = evaluation.summary
        self.scores.setText(
            "\n".join([
                f"In {counted(len(evaluation.images), 'image')}, on average:",
                *(f"{words} {summary[key].mean:.0%}." for key, words in _SCORES.items() if key in summary),
                "\nAn outline that you left as it was counts as perfect, which flatters the overlap.",
            ])
        )  # fmt: skip
        self.app.say(" ".join([*evaluation.notes, f"All scores are in {evaluation.path}"]))
