"""The options of every command that reads images. They are the fields of `ReadOptions`, in order."""

from typing import Annotated, Any

import typer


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
