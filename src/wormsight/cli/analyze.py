"""`wormsight analyze`, and the options and printing that `lipids` shares with it."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wormsight.cli.printing import print_table, progress_bar
from wormsight.experiment.choices import Method, Unit

if TYPE_CHECKING:
    from wormsight.experiment.analysis import Analysis

commands = typer.Typer()
_SENTENCE = re.compile(r"\S[^.]*\.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]
LayoutFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="CSV or Excel, a list or a plate grid. Without it, subfolders are conditions."
    ),
]
Control = Annotated[
    str | None, typer.Option(metavar="NAME", help="The condition to compare with, such as the vehicle.")
]
ControlDose = Annotated[str | None, typer.Option(metavar="DOSE", help="For a control with several doses.")]
UnitOption = Annotated[
    Unit | None,
    typer.Option(
        help="One observation. By default the replicate if the layout has any, else the well or image."
    ),
]
Test = Annotated[Method, typer.Option(help="t-tests with Holm's correction, or ANOVA with Bonferroni's.")]


@commands.command()
def analyze(
    folder: Folder,
    layout: LayoutFile = None,
    control: Control = None,
    control_dose: ControlDose = None,
    unit: UnitOption = None,
    test: Test = Method.T_TEST,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of worms.csv, a size or a channel; repeat for more."),
    ] = None,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only write a layout to fill in (.csv or .xlsx).")
    ] = None,
) -> None:
    """Compare conditions, and write the figures and the report."""
    from wormsight.experiment import analysis

    if template:
        analysis.write_template(folder, template)
        typer.echo(f"Fill in {template}, then give it as --layout.")
        return
    with progress_bar("Analysing") as progress:
        done = analysis.analyze(
            folder, layout, control,
            control_dose=control_dose, unit=unit, method=test, measures=measure or (), progress=progress,
        )  # fmt: skip
    print_analysis(done, folder)


def print_analysis(done: "Analysis", folder: Path) -> None:
    from wormsight.experiment.measures import measures_to_show
    from wormsight.experiment.report.sections import summary_of
    from wormsight.experiment.report.tables import hits_table, overview_table

    typer.echo(summary_of(done.study))
    if len(done.study.groups) > 1:
        typer.echo("Each group as a percentage of the control, or else as a difference from it:")
    overview = overview_table if len(done.study.groups) <= 5 else hits_table
    table = overview(done.study, done.comparisons)
    print_table(table.headings, table.rows)
    shown = measures_to_show(done.study, list(done.comparisons["measure"].unique()))[1]
    rows = done.comparisons[done.comparisons["measure"].isin(shown)]
    rows = rows.assign(note=rows["note"].map(_SENTENCE.findall)).explode("note")
    notes = [
        f"{', '.join(measures)}: {note}" if 2 * len(measures) <= len(shown) else note
        for note, measures in rows.groupby("note", sort=False)["measure"].unique().items()
    ]
    print_ending(notes, done.warnings, folder / "comparisons.csv", folder / done.report.name)


def print_ending(notes: list[str], warnings: list[str], table: Path, report: Path) -> None:
    for note in list(dict.fromkeys(filter(None, notes)))[:4]:
        typer.echo(note)
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"Table: {table}\nReport: {report}")
