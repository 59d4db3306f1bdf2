"""`wormsight lipids`."""

from typing import Annotated

import typer

from wormsight.cli.analyze import (
    By,
    Colour,
    Control,
    ControlDose,
    Folder,
    Ignore,
    Label,
    LayoutFile,
    Order,
    Test,
    UnitOption,
    by_name,
    print_ending,
    print_tables,
)
from wormsight.cli.printing import progress_bar
from wormsight.experiment.choices import PAPER_SHARE, ShareOf, StatisticalTest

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
    test: Test = StatisticalTest.T_TEST,
    by: By = None,
    ignore: Ignore = None,
    order: Order = None,
    label: Label = None,
    colour: Colour = None,
) -> None:
    """Count each worm's brightest Nile red pixels against the vehicle."""
    from wormsight.experiment import lipids as counting
    from wormsight.experiment.lipid_counts import LipidSettings
    from wormsight.experiment.report.lipids import results_table, thresholds_table

    settings = LipidSettings(channel, share, share_of, threshold)
    with progress_bar("Counting") as progress:
        done = counting.lipids(
            folder, layout, control,
            settings=settings, control_dose=control_dose, unit=unit, method=test, by=by or (),
            ignore=ignore or (), order=order or (), labels=by_name(label), colours=by_name(colour),
            progress=progress,
        )  # fmt: skip
    print_tables([thresholds_table(done.thresholds), results_table(done.study, done.results)])
    print_ending(done, done.results["note"].tolist(), folder / "lipids.csv")
