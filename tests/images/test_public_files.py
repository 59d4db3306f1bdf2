import liffile
import nd2
import numpy as np
import pytest
import tifffile

from wormsight.errors import WormsightError
from wormsight.exchange.coco import read_coco
from wormsight.geometry.mask import Mask, coverage
from wormsight.images.appearance import is_bright_field
from wormsight.images.discover import find_fields
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.formats import open_image
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field

MICRO_MANAGER = "181003_multi_pos_time_course_1_MMStack.ome.tif"
LEICA = "LeicaLASX_wavelength-sweep_example.lif"
LAST = ReadOptions(z="3", time="2", page="4")


def fields(path, options=LAST):
    discovery = find_fields([path], options)
    assert not discovery.problems
    return [read_field(source) for source in discovery.sources]


def test_only_the_stacks_are_refused(shared):
    discovery = find_fields([shared / "data/formats"])
    assert {path.name for path in discovery.refused} == {MICRO_MANAGER, LEICA, "cluster.nd2"}
    assert all("give --" in problem for problem in discovery.problems) and len(discovery.sources) == 4


@pytest.mark.parametrize(
    ("name", "count", "shape", "channels", "pixel_size"),
    [
        (MICRO_MANAGER, 2, (256, 256), ["Default"], 5.2304),
        (LEICA, 3, (64, 64), ["Green"], 0.104814),
        ("cluster.nd2", 1, (31, 38), ["5-FAM/pH 9.0", "FM 4-64/2% CHAPS"], 0.167809),
        ("multi-channel.ome.tif", 1, (167, 439), ["ch1", "ch2", "ch3"], None),
        ("s_1_t_1_c_1_z_1.czi", 1, (325, 475), ["Bright"], 1.083333),
        ("tiles.czi", 1, (512, 510), ["Ch1", "T PMT"], 0.830266),
        ("RGB-multichannel.czi", 1, (81, 147), ["Bright", *(f"Pol_{a}" for a in range(0, 90, 15))], 2.95849),
    ],
)
def test_metadata(name, count, shape, channels, pixel_size, shared):
    found = fields(shared / "data/formats" / name)
    assert len(found) == count
    for field in found:
        assert (field.shape, sorted(field.channels)) == (shape, channels)
        assert field.pixel_size == (pixel_size and pytest.approx(pixel_size, rel=1e-5))


def test_planes_agree_with_reading_the_whole_file(shared):
    folder = shared / "data/formats"
    (nikon,) = fields(folder / "cluster.nd2")
    assert np.array_equal(nikon.channels["FM 4-64/2% CHAPS"], nd2.imread(folder / "cluster.nd2")[1, 2, 1])
    assert np.array_equal(
        fields(folder / MICRO_MANAGER)[1].image, tifffile.imread(folder / MICRO_MANAGER)[1, 1]
    )
    assert np.array_equal(fields(folder / LEICA)[2].image, liffile.imread(folder / LEICA, 2)[1, 3, 2])


@pytest.mark.parametrize("name", [MICRO_MANAGER, LEICA, "cluster.nd2", "tiles.czi"])
def test_half_a_file_is_refused(name, shared, tmp_path):
    content = (shared / "data/formats" / name).read_bytes()
    (tmp_path / name).write_bytes(content[: len(content) // 2])
    with pytest.raises(WormsightError, match=name):
        discovery = find_fields([tmp_path], ReadOptions(z="max", time="max", page="max"))
        for source in discovery.sources:
            read_field(source)
        raise WormsightError("\n".join(discovery.problems))


@pytest.mark.parametrize(
    ("folder", "count", "channels", "pixel_size"),
    [
        ("bbbc010/train", 50, ["w2", "w1"], 6.25),
        ("unlabelled/bbbc012", 4, ["w1", "w2", "w3"], 6.25),
        ("unlabelled/gfp-pairs", 6, ["d4", "d1"], 1.7695),
        ("unlabelled/worm-align", 1, ["ch3", "ch1", "ch2"], None),
        ("unlabelled/wormsizer", 4, ["intensity"], None),
        ("unlabelled/worme-young", 15, ["intensity"], None),
        ("unlabelled/oil-red-o", 1, ["intensity"], None),
        ("rafts", 10, ["intensity"], None),
        ("nuclei/train", 37, ["intensity"], None),
    ],
)
def test_pairing(folder, count, channels, pixel_size, shared):
    discovery = find_fields([shared / "data" / folder])
    assert not discovery.problems
    assert [[channel.name for channel in source.channels] for source in discovery.sources] == [
        channels
    ] * count
    assert read_field(discovery.sources[-1]).pixel_size == (
        pixel_size and pytest.approx(pixel_size, rel=1e-4)
    )


def test_green_pictures_are_measured_on_their_green_plane(shared):
    source = find_fields([shared / "data/unlabelled/gfp-pairs"], ReadOptions("bright=d4,gfp=d1")).sources[0]
    field = read_field(source)
    assert np.array_equal(field.channels["gfp"], tifffile.imread(source.channels[1].path)[..., 1])
    assert field.exposures == pytest.approx({"bright": 50, "gfp": 15.094}, rel=1e-4)


@pytest.mark.parametrize("channels", [None, "bright=w2,sytox=w1", "bright=brightfield,sytox=fluorescence"])
def test_sibling_folders_pair_well_by_well(channels, shared):
    inputs = [shared / "data/bbbc010/train" / folder for folder in ("fluorescence", "brightfield")]
    sources = find_fields(inputs, ReadOptions(channels)).sources
    assert len(sources) == 50
    for source in sources:
        bright, stain = (channel.path.name.split("_")[-3:-1] for channel in source.channels)
        assert (bright, stain) == ([bright[0], "w2"], [bright[0], "w1"]) and "/" not in source.name


def test_rafts_are_bright_field_and_their_glow_is_not_even_when_cropped(shared):
    for image in read_coco(shared / "data/rafts/truth.json")[:4]:
        bright = tifffile.imread(shared / "data/rafts/images" / image.name)
        glow = 100 + (coverage((w.mask for w in image.worms()), image.shape) > 0) * (300.0 - bright)
        assert is_bright_field(bright) and not is_bright_field(glow)
        box = Mask.of(glow > 100).box
        assert is_bright_field(bright[box]) and not is_bright_field(glow[box])


@pytest.mark.parametrize(
    ("pattern", "settings"),
    [
        ("unlabelled/gfp-pairs/acs-2*d1.TIF", {"lamp": 0.053, "gain": 1, "binning": 1, "bit_depth": 8}),
        ("unlabelled/gfp-pairs/pL*00d1.TIF", {"lamp": 0.1, "exposure_ms": 50}),
        ("unlabelled/bbbc012/*M08_w2*", {"gain": 1, "binning": 2, "exposure_ms": 500}),
        (f"formats/{MICRO_MANAGER}", {"gain": 100, "binning": 4}),
        (f"formats/{LEICA}", {"gain": 200.34956}),
        ("formats/cluster.nd2", {"lamp": 9, "gain": 75, "bit_depth": 12}),
        ("formats/tiles.czi", {"gain": 325, "binning": 1}),
        ("formats/RGB-multichannel.czi", {"lamp": 10}),
    ],
)
def test_the_last_channels_acquisition_settings(pattern, settings, shared):
    (path,) = (shared / "data").glob(pattern)
    with open_image(path) as file:
        last = len(file.scenes[0].channels) - 1
    found = read_field(FieldSource("", (ChannelSource("last", path, last),))).acquisition["last"]
    assert {key: found.get(key) for key in settings} == pytest.approx(settings)
