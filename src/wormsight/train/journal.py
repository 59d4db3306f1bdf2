"""The folder beside a model that tells how it was trained: log, loss plot, checkpoint and scores."""

import io
import pickle
from pathlib import Path

import torch

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.results.cells import csv_text, header_text, rows_text
from wormsight.train.comparison import Scores
from wormsight.train.loop import LogRow, Training
from wormsight.train.output import journal_path


class Journal:
    def __init__(self, model: Path, identity: dict[str, str]) -> None:
        """`identity` names what must not change between a run and its continuation."""
        self.path = journal_path(model)
        self._checkpoint = self.path / "checkpoint.pt"
        self._identity = identity

    def save(self, training: Training) -> None:
        content = io.BytesIO()
        torch.save({"identity": self._identity, "state": training.state()}, content)
        write_atomically(self._checkpoint, content.getvalue())

    def restore(self, training: Training) -> None:
        if not self._checkpoint.is_file():
            raise WormsightError(f"There is no run to resume: {self._checkpoint} does not exist.")
        try:
            stored = torch.load(self._checkpoint, map_location="cpu", weights_only=True)
            changed = [name for name, value in self._identity.items() if stored["identity"][name] != value]
            if not changed:
                training.resume(stored["state"])
        except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, OSError) as error:
            raise WormsightError(f"{self._checkpoint}: this checkpoint is damaged.") from error
        if changed:
            raise WormsightError(f"Cannot resume: the checkpoint was made with other {changed[0]}.")

    def write_log(self, log: list[LogRow]) -> None:
        columns = list(log[-1])
        rows = [[f"{row[column]:.7g}" for column in columns] for row in log]
        write_atomically(self.path / "log.csv", csv_text([columns, *rows]).encode())

    def write_scores(self, before: Scores, after: Scores) -> None:
        columns = list(dict.fromkeys(column for scores in after.values() for column in scores))
        lines = [header_text(["model", *columns])]
        for model, images in (("before", before), ("after", after)):
            for name, scores in images.items():
                lines.append(rows_text(name, ["model", *columns], [{"model": model, **scores}]))
        write_atomically(self.path / "scores.csv", "".join(lines).encode())

    def plot(self, log: list[LogRow]) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 4), layout="constrained")
        axes = figure.subplots()
        for column, label in (("loss", "training"), ("validation_loss", "set aside")):
            if points := [(row["step"], row[column]) for row in log if column in row]:
                axes.plot(*zip(*points, strict=True), marker=".", label=label)
        axes.set(xlabel="Step", ylabel="Loss")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        content = io.BytesIO()
        figure.savefig(content, format="png", dpi=150)
        write_atomically(self.path / "loss.png", content.getvalue())
