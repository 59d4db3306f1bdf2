"""`wormsight analyze`, and the options and printing that `lipids` shares with it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wormsight.cli.printing import print_table, progress_bar
from wormsight.errors import WormsightError
from wormsight.experiment.choices import StatisticalTest, Unit

if TYPE_CHECKING:
    from wormsight.experiment.analysis import Analysis
    from wormsight.experiment.lipids import Lipids
    from wormsight.experiment.report.page import ReportTable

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
Test = Annotated[
    StatisticalTest, typer.Option(help="t-tests with Holm's correction, or ANOVA with Bonferroni's.")
]


def _texts(metavar: str, text: str, panel: str | None = None, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


Texts = list[str] | None
By = Annotated[Texts, _texts("COLUMN", "A column of the layout whose values are to be compared.")]
Ignore = Annotated[Texts, _texts("COLUMN", "A column of the layout, `plate` or `names`, to pool over.")]
Order = Annotated[Texts, _texts("NAMES", "The groups from left to right, with commas between.", "Figures")]
Label = Annotated[Texts, _texts("NAME=TEXT", "What to call a group; repeat for more.", "Figures")]
Colour = Annotated[
    Texts, _texts("NAME=COLOUR", "As in N2=grey or daf-2=#0072B2.", "Figures", "--colour", "--color")
]


@commands.command()
def analyze(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Results folders of one experiment.")
    ],
    layout: LayoutFile = None,
    control: Control = None,
    control_dose: ControlDose = None,
    by: By = None,
    ignore: Ignore = None,
    unit: UnitOption = None,
    test: Test = StatisticalTest.T_TEST,
    pairs: Annotated[
        Texts, _texts("PAIR", "'mut vs rescue' or 'all', instead of each against the control.")
    ] = None,
    positive_control: Annotated[
        str | None, _texts("NAME", "For a screen: Z', robust z-scores and hits.")
    ] = None,
    measure: Annotated[
        Texts, _texts("COLUMN", "A column of worms.csv, a size or a channel; repeat for more.", "Measures")
    ] = None,
    define: Annotated[
        Texts, _texts("NAME=EXPRESSION", "As in ratio=gfp/red, or 'dead=straightness>0.95'.", "Measures")
    ] = None,
    where: Annotated[
        Texts, _texts("EXPRESSION", "Only these worms, as in 'length_um>800'.", "Measures")
    ] = None,
    order: Order = None,
    label: Label = None,
    colour: Colour = None,
    out: Annotated[Path | None, _texts("DIR", "Where to write; several results folders need it.")] = None,
    template: Annotated[
        Path | None, _texts("FILE", "Only write a layout to fill in (.csv or .xlsx).")
    ] = None,
) -> None:
    """Compare conditions, and write the figures and the report."""
    from wormsight.experiment import analysis

    if template:
        analysis.write_template(folders, template)
        typer.echo(f"Fill in {template}, then give it as --layout.")
        return
    with progress_bar("Analysing") as progress:
        done = analysis.analyze(
            folders, layout, control, control_dose=control_dose, by=by or (), ignore=ignore or (), unit=unit,
            method=test, pairs=pairs or (), positive_control=positive_control, measures=measure or (),
            define=define or (), where=where or (), order=order or (), labels=by_name(label),
            colours=by_name(colour), out=out, progress=progress,
        )  # fmt: skip
    print_analysis(done, out or folders[0])


def by_name(texts: Texts) -> dict[str, str]:
    if bare := [text for text in texts or () if "=" not in text]:
        raise WormsightError(f"{bare[0]!r} needs a group's name, = and a value, as in N2=grey.")
    return dict(text.split("=", 1) for text in texts or ())


def print_analysis(done: Analysis, folder: Path) -> None:
    from wormsight.experiment.report import tables
    from wormsight.experiment.report.sections import summary_of

    study, shown = done.study, tables.overview_measures(done)
    typer.echo(summary_of(study))
    if not done.screen:
        if len(study.groups) > 1:
            basis = "second" if done.pairs else "control"
            typer.echo(f"Each as a percentage of the {basis}, or else as a difference:")
        print_tables([tables.overview_table(done, shown, 5)])
    for measure in done.leading if done.screen else ():
        assert done.screen
        typer.echo(study.measures[measure].title)
        print_tables(
            [
                tables.plates_table(study, done.screen, measure),
                tables.hits_table(study, done.screen, measure, 10),
            ]
        )
    fits, interactions = (
        rows[rows["measure"].isin(done.leading)] for rows in (done.dose_responses, done.interactions)
    )
    print_tables([tables.curves_table(study, fits[:20]), tables.interactions_table(study, interactions)])
    rows = done.comparisons[done.comparisons["measure"].isin(shown)]
    rows = rows.assign(note=rows["note"].map(_SENTENCE.findall)).explode("note")
    notes = [
        f"{', '.join(measures)}: {note}" if 2 * len(measures) <= len(shown) else note
        for note, measures in rows.groupby("note", sort=False)["measure"].unique().items()
    ]
    print_ending(done, notes, folder / "comparisons.csv")


def print_tables(tables: Sequence[ReportTable]) -> None:
    for table in tables:
        if table.rows:
            print_table(table.headings, table.rows)
            typer.echo()


def print_ending(done: Analysis | Lipids, notes: list[str], table: Path) -> None:
    from wormsight.experiment.checks.check import Gravity

    for note in list(dict.fromkeys(filter(None, notes)))[:4]:
        typer.echo(note)
    for check, line in zip(done.checks, done.warnings, strict=True):
        typer.echo(f"{'Note' if check.gravity == Gravity.NOTE else 'Warning'}: {line}", err=True)
    typer.echo(f"Table: {table}\nReport: {table.with_name(done.report.name)}")
