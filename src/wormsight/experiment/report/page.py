"""A report being put together: sections of cards, and the figure files beside it."""

import base64
import re
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import cv2
import jinja2
import numpy as np
from matplotlib.figure import Figure

from wormsight.experiment.figures.rendering import RenderQueue
from wormsight.experiment.figures.style import journal_style
from wormsight.results.reports import LIST_OF_FIGURES, figure_files

_SCREEN_ZOOM = 1.9  # CSS pixels for a point of a figure


@dataclass
class Card:
    source: str  # a data URI
    caption: str
    width: int  # CSS pixels
    files: dict[str, str] = field(default_factory=dict)  # relative links, by format


@dataclass(frozen=True)
class ReportTable:
    headings: list[str]
    rows: list[list[str]]
    marked: frozenset[tuple[int, int]] = frozenset()  # cells to stress: row, column


@dataclass(frozen=True)
class Subsection:
    title: str = ""
    cards: list[Card] = field(default_factory=list)
    table: ReportTable | None = None
    notes: list[str] = field(default_factory=list)
    folded: bool = False
    further: list[ReportTable] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    blocks: list[Subsection] = field(default_factory=list)


class Page:
    """Plots are drawn, and `files` is called, inside `with Page(...)`."""

    def __init__(self, path: Path, figures: str) -> None:
        """`figures` names the folder beside `path` for the figure files."""
        self.path, self.figures = path, figures
        self.sections: list[Section] = []
        self._files: dict[str, bytes] = {}
        self._plots: list[tuple[str, Card]] = []  # that are still to be rendered, with their files' stems

    def __enter__(self) -> Self:
        self._exit = ExitStack()
        self._exit.enter_context(journal_style())
        self._queue = self._exit.enter_context(closing(RenderQueue()))
        return self

    def __exit__(self, *_: object) -> None:
        self._exit.close()

    def plot(self, name: str, figure: Figure, caption: str = "", png: bool = False) -> Card:
        stem, links = self._keep(name, dict.fromkeys(["svg", "pdf", *["png"] * png], b""))
        self._queue.add(figure, png)
        self._plots.append((stem, card := Card("", caption, 0, links)))
        return card

    def picture(self, name: str | None, pixels: np.ndarray, caption: str, width: int) -> Card:
        """Shown as a JPEG; with a name, also kept as a PNG file."""
        links = self._keep(name, {"png": cv2.imencode(".png", pixels)[1].tobytes()})[1] if name else {}
        shown = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()
        return Card(_data_uri("jpeg", shown), caption, width, links)

    def files(
        self, title: str, summary: str, checks: list[tuple[str, str]], tables: dict[str, str]
    ) -> dict[Path, bytes | None]:
        """The page and its figures. The last report's go, so that none is mistaken for this one's.

        A check is its gravity and its line; `tables` say what each further file holds.
        """
        folder, has_every_glyph = self.path.parent / self.figures, self._render()
        files: dict[Path, bytes | None] = dict.fromkeys(figure_files(folder))
        files |= {folder / name: content for name, content in self._files.items()}
        files[folder / LIST_OF_FIGURES] = "\n".join(self._files).encode()
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "."),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = templates.get_template("report.html").render(
            title=title, summary=summary, checks=checks, files=tables,
            sections=self.sections, has_every_glyph=has_every_glyph,
        )  # fmt: skip
        return {self.path: page.encode()} | files

    def _render(self) -> bool:
        """Returns whether the PDFs have a font for every character."""
        is_complete = True
        for files, has_every_glyph in self._queue.last_first():
            stem, card = self._plots.pop()
            points = re.search(rb'width="([\d.]+)pt"', files["svg"])
            card.source = _data_uri("svg+xml", files["svg"])
            card.width = round(_SCREEN_ZOOM * float(points[1])) if points else 400
            self._files |= {f"{stem}.{suffix}": content for suffix, content in files.items()}
            is_complete &= has_every_glyph
        return is_complete

    def _keep(self, name: str, files: dict[str, bytes]) -> tuple[str, dict[str, str]]:
        """Returns the stem that they get, and their links."""
        stem = re.sub(r"[^\w.]+", "-", name, flags=re.ASCII).strip("-.")[:50].lower()
        while any(f"{stem}.{suffix}" in self._files for suffix in files):
            stem += "_"
        self._files |= {f"{stem}.{suffix}": content for suffix, content in files.items()}
        return stem, {suffix.upper(): f"{self.figures}/{stem}.{suffix}" for suffix in files}


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
