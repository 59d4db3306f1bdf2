"""`wormsight lipids`."""

from typing import Annotated

import typer

from wormsight.cli.analyze import Control, ControlDose, Folder, LayoutFile, Test, UnitOption, print_ending
from wormsight.cli.printing import print_table, progress_bar
from wormsight.experiment.choices import PAPER_SHARE, Method, ShareOf

commands = typer.Typer()


@commands.command()
def lipids(
    folder: Folder,
    layout: LayoutFile = None,
    control: Control = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stain's channel, if there are several.")
    ] = None,
    share: Annotated[
        float, typer.Option(metavar="PERCENT", help="Of the vehicle's pixels that pass.")
    ] = PAPER_SHARE,
    share_of: Annotated[
        ShareOf, typer.Option(help="Take the share of the worms' pixels, or of the whole frames.")
    ] = ShareOf.WORMS,
    threshold: Annotated[
        float | None, typer.Option(metavar="VALUE", help="A fixed raw value, instead of a share.")
    ] = None,
    control_dose: ControlDose = None,
    unit: UnitOption = None,
    test: Test = Method.T_TEST,
) -> None:
    """Count each worm's brightest Nile red pixels against the vehicle."""
    from wormsight.experiment import lipids as counting
    from wormsight.experiment.lipid_counts import LipidSettings
    from wormsight.experiment.report.lipids import results_table, thresholds_table

    settings = LipidSettings(channel, share, share_of, threshold)
    with progress_bar("Counting") as progress:
        done = counting.lipids(
            folder, layout, control,
            settings=settings, control_dose=control_dose, unit=unit, method=test, progress=progress,
        )  # fmt: skip
    for table in (thresholds_table(done.thresholds), results_table(done.study, done.results)):
        print_table(table.headings, table.rows)
        typer.echo()
    print_ending(
        done.results["note"].tolist(), done.warnings, folder / "lipids.csv", folder / done.report.name
    )
