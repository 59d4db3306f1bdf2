"""How every command shows its progress, its problems and its figures. Users' text is never markup."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import typer

from wormsight.progress import Progress


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Yields the `progress(done, total)` that long functions call. The bar is on standard error."""
    from rich import progress as bars
    from rich.console import Console

    label = bars.TextColumn("{task.description}", markup=False)
    time = bars.TimeRemainingColumn(elapsed_when_finished=True)
    columns = label, bars.BarColumn(), bars.MofNCompleteColumn(), time
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Plain text that survives a pipe: the first column to the left, the others to the right."""
    lines = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *others in lines:
        cells = [cell.rjust(width) for cell, width in zip(others, widths[1:], strict=True)]
        typer.echo("  ".join([first.ljust(widths[0]), *cells]).rstrip())


def exit_on_problems(problems: Sequence[str]) -> None:
    """Name each problem on standard error, and end with status 1 if there is any. Call it last."""
    for problem in problems:
        typer.echo(f"Error: {problem}", err=True)
    if problems:
        raise typer.Exit(1)
