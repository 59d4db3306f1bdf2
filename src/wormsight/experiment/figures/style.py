"""How every plot looks."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager

from wormsight.atomic import write_atomically

if TYPE_CHECKING:  # the process that renders has no need of pandas
    from wormsight.experiment.groups import Group

# Okabe and Ito's palette for colour-blind readers, without the yellow that vanishes on white.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = "osD^vPX"
CONTROL_COLOUR = "#6E6E6E"
PANEL_HEIGHT = 2.1  # inches
LATIN = "wormsight Latin"
_OTHER_SCRIPTS = (
    "DejaVu Sans", "Arial Unicode MS", "Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei",
    "Malgun Gothic", "Nirmala UI", "Leelawadee UI",
)  # fmt: skip
_SETTINGS: dict[Any, Any] = {
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "svg.fonttype": "none",  # text stays editable, here and in the PDF
    "pdf.fonttype": 42,
    "svg.hashsalt": "wormsight",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.titlesize": 8,
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 9),
    "xtick.major.width": 0.7,
    "ytick.major.width": 0.7,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.title_fontsize": 7,
}


@contextmanager
def journal_style() -> Iterator[None]:
    """The user's own Matplotlib settings do not apply."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS | {"font.family": ["sans-serif", *_installed_fonts()]})
        mpl.rcParams["font.family"] = [_latin_font(findfont(FontProperties())), *mpl.rcParams["font.family"]]
        yield


@cache
def _installed_fonts() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in _OTHER_SCRIPTS if name in installed]


@cache
def _latin_font(source: str) -> str:
    """The usual letters of a font, as a font of their own that is kept in Matplotlib's cache.

    Each PDF embeds the letters that it uses, and cutting them from a whole font takes longer than the plot.
    """
    path = Path(mpl.get_cachedir(), f"wormsight-{Path(source).stat().st_size}-{Path(source).stem}.ttf")
    if not path.exists():
        from fontTools import subset

        options = subset.Options(legacy_kern=True, name_IDs=["*"], font_number=0)
        options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM", "meta"]
        font, cutter = subset.load_font(str(source), options), subset.Subsetter(options)
        cutter.populate(text="°±²³µ\u2212\u2026\u2032", unicodes=range(0x20, 0x7F))
        cutter.subset(font)
        font.save(content := io.BytesIO())
        write_atomically(path, content.getvalue())
    fontManager.ttflist.append(FontEntry(str(path), name=LATIN, size="scalable"))
    return LATIN


def group_colour(groups: Sequence[Group], group: int) -> str:
    return groups[group].colour or (COLOURS[(group - 1) % len(COLOURS)] if group else CONTROL_COLOUR)


def panel(width: float, height: float = PANEL_HEIGHT, axes: Axes | None = None) -> tuple[Figure, Axes]:
    """Axes of just this size in inches, so that panels line up; the files take in the labels around them.

    Given `axes`, as in the app, it is those.
    """
    if axes and (root := axes.get_figure(root=True)):
        return root, axes
    figure = Figure((width, height))
    return figure, figure.add_axes((0, 0, 1, 1))


def axis_label(text: str) -> str:
    """On as many lines as a panel's height needs."""
    return textwrap.fill(text, 32, break_long_words=False)


def legend(axes: Axes, handles: list[Any], labels: list[str], title: str | None = None) -> None:
    axes.legend(handles, labels, title=title, loc="upper left", bbox_to_anchor=(1.01, 1), alignment="left")
