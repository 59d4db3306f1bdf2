"""The options of every command that reads images."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from wormsight.results.remembered import RunOptions


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reading images")


_PLANES = "a number from 1, a projection (max, min, mean), or all."

Channels = Annotated[
    str | None,
    _option(
        "--channels",
        "NAME=TEXT,...",
        "Name the channels, as in bright=d4,gfp=d1; the first is segmented. TEXT is part of the"
        " channel's file names, or its name or number (from 1) inside a multi-channel file.",
    ),
]
PixelSize = Annotated[
    float | None, _option("--pixel-size", "UM", "Micrometres per pixel, instead of the files' metadata.")
]
Z = Annotated[str | None, _option("--z", "PLANE", f"For z-stacks: {_PLANES}")]
Time = Annotated[str | None, _option("--time", "FRAME", f"For time series: {_PLANES}")]
Page = Annotated[str | None, _option("--page", "PAGE", f"For stacks of any other kind: {_PLANES}")]
Pattern = Annotated[
    str | None,
    _option(
        "--pattern",
        "PATTERN",
        'What the parts of the paths mean, as in "{plate}/{well}_s{site}_{channel}.tif". It may also hold'
        " {z}, {time}, {name}, and * for any text.",
    ),
]


def _assay(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Further measurements")


Regions = Annotated[
    list[str] | None,
    _assay(
        "--region",
        "NAME=FROM-TO",
        "Also measure this stretch of the body, in percent from the head, as head=0-15. May be repeated.",
    ),
]
Spots = Annotated[
    list[str] | None, _assay("--spots", "CHANNEL", "Count and measure the bright spots. May be repeated.")
]
Stain = Annotated[str | None, _assay("--stain", "oil-red-o", "Measure this dye in colour pictures.")]
ResetOptions = Annotated[
    bool,
    typer.Option("--reset-options", help="Forget the options that the folder remembers from its last run."),
]


def with_remembered(
    context: typer.Context, out: Path, new: RunOptions, model: Path | None = None
) -> RunOptions:
    """The command's options, and for the others those of the last run into `out`, which it says."""
    from wormsight.errors import Option
    from wormsight.results.remembered import RunOptions, merged

    if context.params["reset_options"]:
        return new
    sources = {name: context.get_parameter_source(name) for name in context.params}
    given = {name for name, source in sources.items() if source and source.name == "COMMANDLINE"}
    chosen, taken = merged(RunOptions.of(out), new, given | {"border"} if "keep_edge" in given else given)
    if taken := [o for o in taken if o.name.replace("-", "_") in sources] + [
        Option("model", str(model))
    ] * bool(model):
        typer.echo(
            f"Remembered from the last run: {' '.join(map(str, taken))} (--reset-options forgets them)"
        )
    return chosen
