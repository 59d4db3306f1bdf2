import uuid

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import WormsightError
from wormsight.images.appearance import darkness_of_objects
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field


@pytest.fixture
def series(picture, save):
    """Writes three fields for each template, and returns their names."""

    def write(template, channel="bright", first_seed=0):
        names = [template.format(n=n, id=uuid.uuid5(uuid.NAMESPACE_URL, f"{template}{n}")) for n in (1, 2, 3)]
        for seed, name in enumerate(names, start=first_seed):
            save(name, picture(channel, seed))
        return names

    return write


def files_of(folder, channels=None, pattern=None):
    discovery = find_fields([folder], ReadOptions(channels, pattern=pattern))
    assert not discovery.problems
    return [tuple(c.path.relative_to(folder).as_posix() for c in s.channels) for s in discovery.sources]


@pytest.mark.parametrize(
    ("bright", "gfp"),
    [
        ("A0{n}_w2_{id}.tif", "A0{n}_w1_[{id}].tif"),
        ("A0{n}_s1_w1{id}.tif", "A0{n}_s1_w2{id}.tif"),
        ("A0{n}_w2_kq{n}.tif", "A0{n}_w1_zz9{n}.tif"),
        ("plate_w1Brightfield_s{n}.TIF", "plate_w2GFP_s{n}.TIF"),
        ("p00_A01f0{n}d4.TIF", "p00_A01f0{n}d1.TIF"),
        ("Series{n}_ch01.tif", "Series{n}_ch00.tif"),
        ("C2-worm {n}.tif", "C1-worm {n}.tif"),
        ("N2 (day {n}) BF.tif", "N2 (day {n})-gfp.tiff"),
        ("myo-3-GFP_d{n}_BF.tif", "myo-3-GFP_d{n}_GFP.tif"),
        ("worm{n}DIC.tif", "worm{n}mCherry.tif"),
        ("线虫{n}.tif", "线虫{n}_gfp.tif"),
        ("BF/{n}.tif", "GFP/{n}.tif"),
        ("plate/light/{n}.tif", "plate/stain/{n}.tif"),
        ("a/{n}_w2.tif", "b/{n}_w1.tif"),
        ("a{n}_a.tif", "a{n}_b.tif"),
        ("x{n}_0.tif", "x{n}_1.tif"),
        ("worm{n}x.tif", "worm{n}y.tif"),
        ("worm {n}.tif", "worm {n} stain.tif"),
        ("light/{n}_hell.tif", "stain/{n}_rot.png.tif"),
    ],
)
def test_usual_spellings_pair_with_bright_field_first(bright, gfp, series, tmp_path):
    expected = list(zip(series(bright), series(gfp, "gfp"), strict=True))
    assert files_of(tmp_path) == expected
    assert expected[0][1] in find_fields([tmp_path]).pairing


@pytest.mark.parametrize(
    ("first", "second", "channel"),
    [
        ("worm1_{n}.tif", "worm2_{n}.tif", "bright"),
        ("c3 {n}.tif", "c4 {n}.tif", "bright"),
        ("N2_d1_{n}.tif", "N2_d4_{n}.tif", "bright"),
        ("N2_d1_{n}.tif", "N2_d4_{n}.tif", "gfp"),
        ("N2_w1_{n}.tif", "N2_w2_{n}.tif", "bright"),
        ("gfp_{n}.tif", "rfp_{n}.tif", "bright"),
        ("plate_C0{n}.tif", "plate_D0{n}.tif", "gfp"),
        ("control/{n}.tif", "treated/{n}.tif", "gfp"),
    ],
)
def test_series_are_not_channels(first, second, channel, series, tmp_path):
    names = series(first, channel) + series(second, channel, first_seed=3)
    assert files_of(tmp_path) == [(name,) for name in sorted(names)]


def test_a_day_with_empty_agar_is_no_channel(picture, save, tmp_path):
    save("N2_d1.tif", picture())
    save(
        "N2_d2.tif", np.random.default_rng(0).poisson(np.median(picture()), picture().shape).astype(np.uint16)
    )
    assert len(files_of(tmp_path)) == 2


def test_each_folder_may_have_its_own_order(series, tmp_path):
    bright = series("a/{n}_w1.tif") + series("b/{n}_w2.tif", first_seed=3)
    gfp = series("a/{n}_w2.tif", "gfp") + series("b/{n}_w1.tif", "gfp", 3)
    assert files_of(tmp_path) == list(zip(bright, gfp, strict=True))


@pytest.mark.parametrize(
    ("first", "second", "channel"),
    [
        ("{n}_ch00.tif", "{n}_ch01.tif", "bright"),
        ("a{n}_a.tif", "a{n}_b.tif", "gfp"),
        ("x{n}_0.tif", "x{n}_1.tif", "gfp"),
        ("one/{n} {{x}}.tif", "two/{n} {{x}}.tif", "gfp"),
        ("worm {n}.tif", "worm {n} stain.tif", "gfp"),
    ],
)
def test_a_doubtful_pairing_stops_and_its_advice_works(first, second, channel, series, tmp_path):
    pairs = list(zip(series(first), series(second, channel, first_seed=3), strict=True))
    with pytest.raises(WormsightError, match="not clear") as error:
        find_fields([tmp_path])
    together, apart = (option.value for option in error.value.options)
    assert list(map(set, files_of(tmp_path, pattern=together))) == list(map(set, pairs))
    assert len(files_of(tmp_path, pattern=apart)) == 6


@pytest.mark.parametrize("channels", [None, "bright=BF,gfp=GFP"])
def test_channels_that_do_not_pair_one_to_one_stop_the_run(channels, series, tmp_path):
    series("BF_1{n}.tif"), series("GFP_2{n}.tif", "gfp")
    with pytest.raises(WormsightError, match="one to one"):
        find_fields([tmp_path], ReadOptions(channels))


def test_lone_files_merged_pictures_and_a_broken_partner(series, tmp_path):
    series("{n}_CH4.tif"), series("{n}_CH1.tif", "gfp"), series("{n}_Overlay.tif")
    (tmp_path / "2_CH1.tif").write_bytes(b"")
    (tmp_path / "3_CH1.tif").unlink()
    (tmp_path / "3_Overlay.tif").unlink()
    discovery = find_fields([tmp_path])
    assert [[c.name for c in source.channels] for source in discovery.sources] == [
        ["ch4", "ch1"],
        ["ch4"],
        ["ch4"],
    ]
    assert "2_CH1.tif: the file is empty" in discovery.problems[0]
    assert "1_Overlay.tif" in discovery.pairing and "alone: \u201c3_CH4.tif" in discovery.pairing


def test_named_channels(series, tmp_path):
    bright, gfp = series("D{n}_f0d4.TIF"), series("D{n}_f0d1.TIF", "gfp")
    assert files_of(tmp_path, "gfp=d1, bright=d4") == list(zip(gfp, bright, strict=True))
    assert files_of(tmp_path, "gfp=d1") == [(name,) for name in gfp]
    assert len(files_of(tmp_path, "signal=.tif")) == 6
    with pytest.raises(WormsightError, match="no file has 'd7'"):
        find_fields([tmp_path], ReadOptions("bright=d4,gfp=d7"))
    (tmp_path / bright[0]).unlink()
    assert (
        f"{gfp[0]}: it has no partner" in find_fields([tmp_path], ReadOptions("bright=d4,gfp=d1")).problems[0]
    )


def test_colour_planes_can_be_named(eight_bit, save, tmp_path):
    save("a.tif", np.dstack([eight_bit("gfp", 1), eight_bit("gfp"), eight_bit()]))
    field = read_field(find_fields([tmp_path], ReadOptions("body=blue,marker=red")).sources[0])
    assert np.array_equal(list(field.channels.values()), [eight_bit(), eight_bit("gfp", 1)])


def test_names_are_relative_and_unique_and_results_are_no_input(picture, save, tmp_path):
    for name in (
        "a/1.5 [x].tif",
        "b/1.5 [x].tif",
        "b/results/overlays/1.tif",
        "b/out/1.tif",
        "b/overlays/1.tif",
    ):
        save(name, picture(seed=ord(name[0])))
    for folder in ("b", "b/results"):
        (tmp_path / folder / "wormsight.json").touch()
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")

    def names(*inputs):
        return [
            s.name for s in find_fields([tmp_path / i for i in inputs], skip=[tmp_path / "b/out"]).sources
        ]

    assert names("a", "a/1.5 [x].tif") == names("b") == ["1.5 [x].tif"]
    assert names("a", "b") == ["a/1.5 [x].tif", "b/1.5 [x].tif"]


@given(seed=st.integers(0, 5), gain=st.floats(0.01, 100), offset=st.floats(0, 30_000))
def test_bright_field_is_recognised_at_any_gain_and_offset(seed, gain, offset, picture):
    bright, gfp = (darkness_of_objects(picture(name, seed) * gain + offset) for name in ("bright", "gfp"))
    assert bright > 0 > gfp
