from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from wormsight.cli import build_cli
from wormsight.experiment.checks.worms import dim_worms
from wormsight.experiment.comparisons import compare_groups
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.lipids import lipids
from wormsight.worm import Flag


def wells(condition, bright=0, faint=0, doubtful=0):
    """Three images. The background's SD is 3."""
    kinds = [(50.0, "")] * bright + [(4.0, "")] * faint + [(4.0, "tangle")] * doubtful
    return [
        {"image": f"{condition} {n}", "condition": condition, "gfp_mean_corrected": signal + n,
         "length_px": 100.0 + n, "exclusion": exclusion, "included": not exclusion}
        for n in range(3) for signal, exclusion in kinds
    ]  # fmt: skip


def found_in(study, channel="gfp", reviewed=False):
    return replace(study, images=study.images.assign(segmented_channel=channel, reviewed=reviewed))


@pytest.mark.parametrize(
    ("control", "drug", "biased"),
    [
        ({"bright": 12}, {"bright": 4, "faint": 2}, [1]),
        ({"bright": 12}, {"bright": 9, "doubtful": 4}, [1]),
        ({"bright": 4, "faint": 2}, {"bright": 12}, [1, 2]),
        ({"bright": 12}, {"bright": 3}, []),  # fewer worms, all plain to see
        ({"bright": 12}, {"faint": 12}, []),  # dim, but all found
        ({"bright": 30}, {"bright": 11, "doubtful": 1}, []),  # fewer worms, and a stray faint one
    ],
)
def test_faint_worms_and_a_loss_together_show_the_bias(make_study, control, drug, biased):
    study = found_in(make_study(wells("control", **control) + wells("drug", **drug) + wells("other", 12)))
    for measure in ("gfp_mean_corrected", "length_px"):  # a half-seen worm is outlined too thin and short
        table = compare_groups(study, [measure])
        withheld = table[table["note"].str.contains("dim worms")]
        assert list(withheld.index) == biased
        assert withheld[["percent_of_control", "difference", "p"]].isna().all(axis=None)
        assert table["percent_of_control"].isna().sum() == len(biased) and (table["n"] == 3).all()


def biased_groups(study):
    return [group for check in dim_worms(study, []) for group in check.groups]


def test_outlines_from_another_channel_or_a_person_are_trusted(make_study):
    study = make_study(wells("control", 12) + wells("drug", 4, 2, 4))
    assert biased_groups(found_in(study, "bright")) == []
    assert biased_groups(found_in(study, reviewed=study.images["group"] == 1)) == []
    assert biased_groups(found_in(study, reviewed=study.images["image"] != "drug 0")) == [1]


def test_lipids_withholds_the_percentage_until_the_images_are_reviewed(make_folder, tmp_path):
    def stained(rng, size):
        return rng.uniform(50, 500, size)

    doses = {f"{dose}-{n}.tif": dose for dose in (0, 1, 10) for n in range(3)}
    folder = make_folder({name: 4 if dose == 10 else stained for name, dose in doses.items()})
    for record in folder.records():
        flags = frozenset({Flag.TANGLE} if doses[record.source.name] == 10 else ())
        worms = [replace(worm, origin="model") for worm in record.worms]
        worms[0] = replace(worms[0], flags=flags)
        folder.save(replace(record, worms=tuple(worms), model="some", reviewed=False))
    layout = Layout(tuple(Entry("drug" if d else "DMSO", name, dose=Dose(d)) for name, d in doses.items()))
    layout.save(tmp_path / "layout.csv")
    arguments = ["lipids", folder.path, "--layout", tmp_path / "layout.csv", "--control", "DMSO"]
    result = CliRunner().invoke(build_cli(), [*map(str, arguments)])
    assert result.exit_code == 0 and "dim worms were lost" in result.stdout
    table = pd.read_csv(folder.path / "lipids.csv")
    assert table[["percent_of_control", "percent_sd", "p_adjusted"]][1:].isna().sum(axis=1).tolist() == [0, 3]

    for record in folder.records():
        folder.save(replace(record, reviewed=True))
    assert np.isfinite(lipids(folder, layout, "DMSO").results["p_adjusted"][1:]).all()
