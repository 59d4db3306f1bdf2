"""Folders as instruments and people name them. schemes.py has the random ones."""

import shutil
from collections import Counter

import cv2
import czifile
import numpy as np
import pytest
from images.schemes import outcome, pixels

from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.survey.places import places_of


def survey(folder, **options):
    found = find_fields([folder], ReadOptions(**options))
    assert not found.problems
    return {source.name: source for source in found.sources}


def place_of(source):
    place = source.place
    return place.plate, place.well, place.site, place.z, place.time


def eight_bits(image):
    return cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)


def halved(image):
    return cv2.resize(eight_bits(image), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def merge(seed):
    bright, gfp = eight_bits(pixels(seed)) // 2, eight_bits(pixels(seed, 1)) // 2
    return np.dstack([bright, bright + gfp, bright])


def test_random_naming_schemes_give_the_true_structure_or_a_question(tmp_path):
    seeds = *range(49), 40_328  # the last has thumbnails that a pattern could take for a channel
    outcomes = Counter(outcome(tmp_path / str(seed), seed) for seed in seeds)
    assert outcomes.keys() <= {"right", "asked"} and outcomes["asked"] <= 2


@pytest.mark.parametrize(
    ("bright", "gfp", "place"),
    [
        ("B0{n}_02_1_3_Bright Field_001", "B0{n}_02_2_3_GFP_001", ("B02", "3", "", "1")),
        ("B{n}_01_1_1Z4_Phase Contrast_002", "B{n}_02_1_1Z4_Texas Red 586,647_002", ("B02", "1", "4", "2")),
        ("B0{n}_3_Ph", "B0{n}_3_Ch1", ("B02", "3", "", "")),
        ("Phase/VID7_B{n}_3_00d04h00m", "Green/VID7_B{n}_3_00d04h00m", ("B02", "3", "", "00d04h00m")),
        ("P_C0{n}_T0001F003L01A01Z04C01", "P_C0{n}_T0001F003L01A02Z04C02", ("C02", "3", "4", "1")),
        ("W001{n}F0003T0001Z004C2", "W001{n}F0003T0001Z004C1", ("", "3", "4", "1")),
        ("TimePoint_1/ZStep_4/P_B0{n}_s3_w2", "TimePoint_1/ZStep_4/P_B0{n}_s3_w1", ("B02", "3", "4", "1")),
        ("r02c0{n}f03p04-ch2sk1fk1fl1", "r02c0{n}f03p04-ch1sk1fk1fl1", ("B02", "3", "4", "1")),
        ("N2_Plate_R_p01_0_B0{n}f03d4", "N2_Plate_R_p01_0_B0{n}f03d1", ("B02", "3", "", "1")),
        ("N2_Top Slide_D_p01_0_A01f0{n}d4", "N2_Top Slide_D_p01_0_A01f0{n}d1", ("", "2", "", "1")),
        ("B - {n}(fld 3 wv TL - dsRed z 4)", "B - {n}(fld 3 wv FITC - FITC z 4)", ("B02", "3", "4", "")),
        ("B_{n}_fld_3_wv_TL", "B_{n}_fld_3_wv_488_Green", ("B02", "3", "", "")),
        ("XY0{n}/Image_XY0{n}_00001_Z004_CH4", "XY0{n}/Image_XY0{n}_00001_Z004_CH1", ("", "2", "4", "")),
        ("Snap_s{n}t1z4c2_ORG", "Snap_s{n}t1z4c1_ORG", ("", "2", "4", "1")),
        ("Series{n}_t1_z04_ch01", "Series{n}_t1_z04_ch00", ("", "", "4", "1")),
    ],
)
def test_instruments(bright, gfp, place, save, tmp_path):
    pairs = [
        [save(f"{name.format(n=n)}.tif", pixels(n, channel)) for channel, name in enumerate((bright, gfp))]
        for n in (2, 3)
    ]
    sources = list(survey(tmp_path).values())
    assert [[channel.path for channel in source.channels] for source in sources] == pairs
    assert place_of(sources[0]) == ("", *place) and sources[0].place.field != sources[1].place.field
    renamed = ",".join(f"{new}={c.name}" for new, c in zip("xy", sources[0].channels, strict=True))
    if renamed.count(",") == 1:
        assert [[c.path for c in s.channels] for s in survey(tmp_path, channels=renamed).values()] == pairs


@pytest.mark.parametrize(
    ("names", "wells"),
    [
        ("B2_F02 C5_F03", "B02 C05"),
        ("B02_F01 B03_F01", "B02 B03"),
        ("D1/B02 D2/B03", "B02 B03"),
        ("P1_H12 P2_H11", "H12 H11"),
        ("N2_L4_c3 N2_L4_c4", "C03 C04"),
        ("B02/B02_s1 C03/C03_s1", "B02 C03"),
        ("N2_1 N2_2 L4_1", "- - -"),
        ("C05D9.2_B02 K08F4.2_C03", "B02 C03"),
        ("N2_d1 N2_d4", "- -"),
        ("screen.lif#E5 screen.lif#F6", "E05 F06"),
    ],
)
def test_what_only_looks_like_a_well_is_none(names, wells):
    places = places_of([name if "#" in name else f"{name}.tif" for name in names.split()])
    assert [place.well or "-" for place in places.values()] == wells.split()


@pytest.mark.parametrize("names", [("B2_F02", "B5_F03"), ("D10/B2", "D12/B5"), ("B2_F02_w1", "B5_F03_w1")])
def test_two_parts_that_could_be_the_well_are_a_question(names, save, tmp_path):
    for seed, name in enumerate(names):
        save(f"{name}.tif", pixels(seed))
        save(f"{name} - Copy.tif", pixels(seed))
    with pytest.raises(WormsightError, match="which part") as error:
        find_fields([tmp_path])
    readings = [survey(tmp_path, pattern=option.value).values() for option in error.value.options]
    wells = [[source.place.well for source in sources] for sources in readings]
    assert ["B02", "B05"] in wells and ["", ""] in wells and len(set(map(tuple, wells))) == 3


def test_a_plate_is_what_tells_two_fields_of_one_well_apart():
    def plates(names):
        return [
            (place.plate, place.site) for place in places_of([f"{n}.tif" for n in names.split()]).values()
        ]

    assert plates("x/N2_B02 x/daf_B03 y/N2_B02") == [("x", ""), ("x", ""), ("y", "")]
    assert plates("N2/B02 daf/B03") == [("", "")] * 2
    assert plates("001_B02 002_B02 003_B03") == [("", "001"), ("", "002"), ("", "")]
    assert plates("Plate1_B02_a Plate1_B02_b") == [("Plate1", "a"), ("Plate1", "b")]


@pytest.mark.parametrize(
    "name",
    [
        "TimePoint_1/ZStep_{n}/{well}",
        "TimePoint_{n}/{well}",
        "{well}_t{n}_12{n}{well[2]}05",
        "{well} frame{n}",
    ],
)
def test_named_planes_are_one_field_whatever_they_show(name, save, tmp_path):
    for well in ("B02", "B03"):
        for n, seed in enumerate((0, 0, 1), start=1):
            save(f"{name.format(n=n, well=well)}.tif", pixels(seed))
    places = [source.place for source in survey(tmp_path).values()]
    assert sorted(Counter((p.plate, p.well, p.site, p.field) for p in places).values()) == [3, 3]
    assert len({(p.well, p.z, p.time) for p in places}) == 6


def test_the_frames_of_a_movie_are_one_field(save, tmp_path):
    for name in "ab":
        save(f"{name}.tif", np.stack([pixels(0), pixels(1)]), imagej=True, metadata={"axes": "TYX"})
    places = [source.place for source in survey(tmp_path, time="all", pattern="{name}").values()]
    assert [place.time for place in places] == ["1", "2"] * 2 and len({place.field for place in places}) == 2
    assert [p.field for p in places_of(["a.tif#time0001", "a.tif#time0002"]).values()] == [
        places[0].field
    ] * 2


def test_an_unknown_word_marks_planes_in_all_fields_if_it_does_in_most(save, tmp_path):
    for seed, well in enumerate(("B02", "B03", "B04")):
        save(f"{well}_upper.tif", pixels(seed))
        save(f"{well}_lower.tif", pixels(seed if well != "B04" else 7, plane=1))
    places = [source.place for source in survey(tmp_path).values()]
    assert [place.time for place in places] == ["lower", "upper"] * 3 and len({p.field for p in places}) == 3


@pytest.mark.parametrize(
    ("originals", "copies"),
    [
        (["a{n}"], {"a{n} (1)": pixels, "a{n} - Copy": pixels}),
        (["a{n}"], {"for the talk/best {n}": lambda n: halved(pixels(n)), "x{n}": lambda n: pixels(n) * 16}),
        (["P_B0{n}"], {"P_B0{n}_Thumb": lambda n: halved(pixels(n))}),
        (["P_B0{n}_w1", "P_B0{n}_w2"], {"P_B0{n}_w2_Thumb": lambda n: halved(pixels(n, 1))}),
        (["S{n}_c1_ORG", "S{n}_c2_ORG"], {"S{n}_c1+2": merge, "S{n}_c1": lambda n: eight_bits(pixels(n))}),
        (
            ["x_R_p00_0_B0{n}f00d4", "x_R_p00_0_B0{n}f00d1"],
            {"x_D_p00_0_B0{n}f00d4": lambda n: eight_bits(pixels(n)), "x_M_p00_0_B0{n}f00d0": merge},
        ),
        (["Image00{n}_ch00", "Image00{n}_ch01"], {"Image00{n}": merge}),
        (["a{n}_BF", "a{n}_GFP"], {"figure {n}": merge, "a{n}_GFP (1)": lambda n: pixels(n, 1)}),
    ],
)
def test_copies_are_left_out_and_named(originals, copies, save, tmp_path):
    for n in (1, 2):
        for channel, name in enumerate(originals):
            save(f"{name.format(n=n)}.tif", pixels(n, channel))
        for name, make in copies.items():
            save(f"{name.format(n=n)}.tif", make(n))
    for n, source in enumerate(survey(tmp_path).values(), start=1):
        assert [channel.path.stem for channel in source.channels] == [name.format(n=n) for name in originals]
        assert set(source.place.copies) == {f"{name.format(n=n)}.tif" for name in copies}
    assert n == 2


def test_frames_on_one_patch_of_agar_are_a_question_or_within_a_well_one_field(save, tmp_path):
    for movie, frame in np.ndindex(2, 3):
        for name in (f"dishes/{'ab'[movie]}/take {frame}", f"wells/B0{movie + 2}_{frame}"):
            save(f"{name}.tif", pixels(3 * movie + frame, agar=movie))
    assert len({source.place.field for source in survey(tmp_path / "wells").values()}) == 2
    found = find_fields([tmp_path / "dishes"])
    assert [source.place.series for source in found.sources] == ["a/take 0.tif"] * 3 + ["b/take 0.tif"] * 3
    readings = [survey(tmp_path / "dishes", pattern=option.value) for option in found.pairing.options]
    assert [len({source.place.field for source in sources.values()}) for sources in readings] == [2, 6]


def test_the_survey_shows_its_question_on_a_word_that_divides_wells(save, tmp_path):
    for seed, name in enumerate(["B02_before", "B02_after", "B03_before", "B03_after"]):
        save(f"{name}.tif", pixels(seed))
    patterns = [option.value for option in find_fields([tmp_path]).pairing.options]
    assert patterns == ["{well}_{plate}.tif", "{well}_{time}.tif", "{well}_{site}.tif"]
    assert not any(find_fields([tmp_path], ReadOptions(pattern=one)).pairing.options for one in patterns)


def test_an_export_with_a_scale_bar_is_a_copy(save, tmp_path):
    save("raw.tif", pixels(0))
    cv2.imwrite(
        str(tmp_path / "slide.jpg"), cv2.rectangle(eight_bits(pixels(0)), (110, 118), (150, 121), 255, -1)
    )
    assert list(survey(tmp_path)) == ["raw.tif"]


def test_no_real_image_is_taken_for_a_copy_or_a_plane(save, tmp_path):
    image, y_and_x = pixels(0, rim=True), np.indices((128, 160))
    rim = np.clip(8 - 8 * np.hypot(y_and_x[0] / 64 - 1, y_and_x[1] / 80 - 1) / 1.25, 0.05, 1)
    empty = [
        (3000 * rim + np.random.default_rng(n).normal(0, 20, rim.shape)).astype(np.uint16) for n in (0, 0, 1)
    ]
    turned = [image[::-1], image[:, ::-1], image[::-1, ::-1], image.T, np.roll(image, 6, axis=1)]
    blank = [np.zeros_like(image)] * 2 + [
        np.random.default_rng(0).poisson(200, image.shape).astype(np.uint16)
    ] * 2
    wells = [pixels(seed, rim=True) for seed in range(1, 6)]
    pictures = [image, *turned, *blank, *empty, *wells]
    for number, picture in enumerate(pictures):
        save(f"worm ({number}).tif", picture)
    save("worm (0)_merged.tif", pixels(9))
    assert len({source.place.field for source in survey(tmp_path).values()}) == len(pictures) + 1


def test_what_the_user_says_is_never_overruled(save, tmp_path):
    for name in ("x/B02_a", "x/B02_b", "y/B02_a", "y/B02_b", "overview"):
        save(f"{name}.tif", pixels(0))
    assert len(survey(tmp_path)) == 1
    assert len(survey(tmp_path, pattern="{name}")) == len(survey(tmp_path, channels="gfp=.tif")) == 5
    found = find_fields([tmp_path], ReadOptions(pattern="{plate}\\{well}_{channel}.TIF"))
    assert [(place_of(s)[:2], len(s.channels)) for s in found.sources] == [
        (("x", "B02"), 2),
        (("y", "B02"), 2),
    ]
    assert "overview.tif" in found.pairing
    assert [place_of(s)[0] for s in survey(tmp_path / "x", pattern="{plate}/{well}_{z}").values()] == [
        "x"
    ] * 2


@pytest.mark.parametrize("pattern", ["{day}/{well}", "{well", "{row}_{site}", "a|", "nothing_{well}"])
def test_a_pattern_that_cannot_be_meant_is_refused(pattern, save, tmp_path):
    save("B02.tif", pixels(0))
    with pytest.raises(WormsightError, match="--pattern"):
        survey(tmp_path, pattern=pattern)


def test_a_czi_plate_names_its_wells(czi_files, tmp_path, monkeypatch):
    shutil.copy(czi_files / "three-scenes.czi", tmp_path / "a.czi")
    scenes = "".join(
        f'<Scene Index="{n}" Name="P{n + 1}"><Shape Name="{well}"/></Scene>'
        for n, well in enumerate(["B2", "B2", "C11"])
    )
    path = "ImageDocument Metadata Information Image Dimensions S Scenes".split()  # noqa: SIM905
    xml = "".join([*(f"<{tag}>" for tag in path), scenes, *(f"</{tag}>" for tag in path[::-1])])
    monkeypatch.setattr(czifile.CziFile, "metadata", lambda _: xml)  # Zeiss's library cannot write a plate
    assert [place_of(source)[1:3] for source in survey(tmp_path).values()] == [
        ("B02", "P1"), ("B02", "P2"), ("C11", ""),
    ]  # fmt: skip


def test_other_labs_folders_need_no_question_and_lose_no_image(shared):
    for folder in ("train/quantworm-wells", "train/gfp-sorter", "train/izo-larvae", "validation/empty-cysts"):
        images = shared / "data/labs" / folder / "images"
        assert len({source.place.field for source in survey(images).values()}) == len(list(images.iterdir()))
