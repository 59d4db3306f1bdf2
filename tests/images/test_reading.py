import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field

RAMP = np.arange(256, dtype=np.uint16) * 257
HI_LO = np.stack([RAMP] * 3)
HI_LO[:, 0], HI_LO[:, -1] = (0, 0, 65535), (65535, 0, 0)
SHUFFLE = np.random.default_rng(0).permutation(256).astype(np.uint8)


def read(path, **options):
    discovery = find_fields([path], ReadOptions(**options))
    if discovery.problems:
        raise WormsightError(discovery.problems[0])
    return read_field(discovery.sources[0])


def rgb(grey):
    return np.dstack([grey] * 3)


TIFFS = {
    "big-endian": lambda g: (g.astype(np.uint16), {"byteorder": ">"}),
    "float": lambda g: (g.astype(np.float32), {}),
    "double": lambda g: (g.astype(np.float64), {}),
    "signed": lambda g: (g.astype(np.int32), {}),
    "lzw": lambda g: (g, {"compression": "lzw", "predictor": True}),
    "zstd": lambda g: (g, {"compression": "zstd"}),
    "tiled": lambda g: (g, {"tile": (64, 48), "compression": "zlib"}),
    "bigtiff": lambda g: (g, {"bigtiff": True}),
    "rgb": lambda g: (rgb(g), {"photometric": "rgb"}),
    "planar": lambda g: (np.stack([g] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
    "rgba": lambda g: (np.dstack([g, g, g, g * 0 + 255]), {"photometric": "rgb"}),
    "grey-alpha": lambda g: (np.dstack([g, g * 0 + 255]), {"photometric": "minisblack", "extrasamples": [2]}),
    "min-is-white": lambda g: (255 - g, {"photometric": "miniswhite"}),
    "palette": lambda g: (SHUFFLE[g], {"colormap": np.stack([RAMP[np.argsort(SHUFFLE)]] * 3)}),
    "display-table": lambda g: (g, {"colormap": np.stack([RAMP, RAMP // 2, RAMP[::-1] // 4])}),
    "hi-lo": lambda g: (g, {"colormap": HI_LO}),
    "imagej-inverted-table": lambda g: (g, {"imagej": True, "colormap": np.stack([RAMP[::-1]] * 3)}),
    "imagej-inverted-view": lambda g: (
        g,
        {"description": "ImageJ=1.54f\n", "metadata": None, "photometric": "miniswhite"},
    ),
    "extra-axes": lambda g: (g[None, None], {}),
    "imagej": lambda g: (g, {"imagej": True}),
    "ome": lambda g: (g, {"ome": True}),
}


@pytest.mark.parametrize("kind", TIFFS)
def test_any_tiff_gives_the_same_pixels(kind, eight_bit, save):
    pixels, options = TIFFS[kind](eight_bit())
    image = read(save("a.TIF", pixels, **options)).image
    assert np.array_equal(image, eight_bit())
    assert image.dtype in (np.uint8, np.uint16, np.float32) and image.flags.c_contiguous


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P"])
def test_any_png_gives_the_same_pixels(mode, eight_bit, tmp_path):
    image = Image.fromarray(SHUFFLE[eight_bit()] if mode == "P" else eight_bit()).convert(mode)
    if mode == "P":
        image.putpalette(np.argsort(SHUFFLE).repeat(3).tolist())
    image.save(tmp_path / "a.png")
    assert np.array_equal(read(tmp_path / "a.png").image, eight_bit())


@pytest.mark.parametrize("colours", [lambda g: g, rgb])
def test_png_keeps_sixteen_bits(colours, picture, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), colours(picture()))
    assert np.array_equal(read(tmp_path / "a.png").image, picture())


def test_content_decides_and_not_the_suffix(eight_bit, tmp_path):
    Image.fromarray(eight_bit()).save(tmp_path / "a.tif", "JPEG", quality=98)
    assert np.abs(read(tmp_path / "a.tif").image - eight_bit().astype(int)).mean() < 1.5


def test_a_thumbnail_page_is_no_stack(eight_bit, save):
    path = save("a.tif", eight_bit(), metadata=None)
    save("a.tif", eight_bit()[::8, ::8], append=True, metadata=None)
    assert read(path).shape == eight_bit().shape


@pytest.mark.parametrize("tint", [(0, 1, 0), (1, 0, 0), (0, 1, 1), (1, 0.4, 0.1)])
def test_fluorescence_in_colour_is_measured_on_its_plane(tint, eight_bit, save):
    glow = eight_bit("gfp")
    path = save("a.tif", (rgb(glow) * tint).astype(np.uint8), photometric="rgb")
    assert np.array_equal(read(path).image, glow)


def test_colour_bright_field_is_the_mean_of_its_planes(eight_bit, save):
    tinted = (rgb(eight_bit()) * (1, 0.9, 0.6)).astype(np.uint8)
    assert np.array_equal(read(save("a.tif", tinted, photometric="rgb")).image, tinted.mean(axis=2).round())


def test_a_blank_control_is_measured_on_the_plane_of_the_others(eight_bit, save, tmp_path):
    noise = np.random.default_rng(0).normal((20, 10, 40), (2, 2, 3), (*eight_bit().shape, 3))
    for seed in range(2):
        save(f"treated{seed}.tif", (noise + rgb(eight_bit("gfp", seed)) * (0, 0.8, 0)).astype(np.uint8))
    save("control.tif", noise.astype(np.uint8))
    control = read_field(find_fields([tmp_path]).sources[0])
    assert np.array_equal(control.image, noise.astype(np.uint8)[..., 1])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"imagej": True, "resolution": (0.5, 0.5), "metadata": {"unit": "micron"}}, 2),
        ({"imagej": True, "resolution": (400, 400), "metadata": {"unit": "mm"}}, 2.5),
        ({"ome": True, "metadata": {"PhysicalSizeX": 650, "PhysicalSizeXUnit": "nm"}}, 0.65),
        ({"resolution": (1e4 / 1.6, 1e4 / 1.6), "resolutionunit": "CENTIMETER"}, 1.6),
        ({"resolution": (300, 300), "resolutionunit": "INCH"}, None),
        ({"resolution": (2400, 2400), "resolutionunit": "INCH"}, None),
        ({"resolution": (118.11, 118.11), "resolutionunit": "CENTIMETER"}, None),
        ({"imagej": True, "resolution": (300, 300), "metadata": {"unit": "inch"}}, None),
        ({"ome": True, "metadata": {"PhysicalSizeX": 352.78, "PhysicalSizeY": 352.78}}, None),
        ({"imagej": True}, None),
    ],
)
def test_pixel_size(options, expected, eight_bit, save):
    path = save("a.tif", eight_bit(), **options)
    assert read(path).pixel_size == pytest.approx(expected)
    assert read(path, pixel_size=7.0).pixel_size == 7


def test_pixels_that_are_not_square_are_refused(eight_bit, save):
    with pytest.raises(WormsightError, match="not square"):
        read(save("a.tif", eight_bit(), ome=True, metadata={"PhysicalSizeX": 1, "PhysicalSizeY": 2}))


def test_bad_files_are_named_with_their_cause(eight_bit, save, tmp_path):
    good = save("good.tif", eight_bit())
    stack = save("stack.tif", np.stack([eight_bit()] * 5), imagej=True, metadata={"axes": "ZYX"})
    stack.write_bytes(stack.read_bytes()[:70_000])
    (tmp_path / "cut.tif").write_bytes(good.read_bytes()[:9_000])
    (tmp_path / "empty.png").touch()
    (tmp_path / "text.jpg").write_text("notes")
    for litter in ("._good.tif", ".DS_Store", "Thumbs.db", "notes.txt"):
        (tmp_path / litter).write_text("x")
    discovery = find_fields([tmp_path, tmp_path / "absent.tif"])
    assert [source.name for source in discovery.sources] == ["good.tif"]
    assert [problem.removeprefix(f"{tmp_path}{os.sep}").split(" (")[0] for problem in discovery.problems] == [
        "absent.tif: no such file or folder",
        "cut.tif: the file is truncated",
        "empty.png: the file is empty",
        "stack.tif: the file is truncated",
        "text.jpg: not an image",
    ]


def test_pixels_that_are_no_numbers_are_refused(save):
    with pytest.raises(WormsightError, match="NaN"):
        read(save("a.tif", np.full((20, 20), np.nan, np.float32)))


@given(kind=st.sampled_from(["PNG", "JPEG", "TIFF", "BMP"]), share=st.floats(0, 0.9))
def test_a_file_cut_anywhere_is_refused(kind, share, eight_bit, tmp_path_factory):
    Image.fromarray(eight_bit()).save(content := io.BytesIO(), kind)
    path = tmp_path_factory.mktemp("cut") / f"a.{kind}"
    path.write_bytes(content.getvalue()[: int(share * content.tell())])
    with pytest.raises(WormsightError, match=f"a.{kind}: "):
        read(path)


def test_a_tiny_file_that_claims_a_vast_size_is_refused_from_its_header(save, tmp_path):
    with tifffile.TiffFile(save("a.tif", np.zeros((8, 8), np.uint8), metadata=None), mode="r+b") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(100_000)
    png = bytearray(cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1])
    png[16:24] = struct.pack(">II", 100_000, 100_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "b.png").write_bytes(png)
    assert ["more than the limit" in problem for problem in find_fields([tmp_path]).problems] == [True, True]


def test_metadata_that_claims_a_vast_stack_is_refused(save):
    sizes = 'SizeX="8" SizeY="8" SizeC="1" SizeZ="100000" SizeT="100000"'
    xml = f'<OME><Image><Pixels DimensionOrder="XYCZT" {sizes}><TiffData/></Pixels></Image></OME>'
    with pytest.raises(WormsightError, match="planes are more than the limit"):
        read(save("a.tif", np.zeros((2, 8, 8), np.uint8), description=xml, metadata=None, ome=False))


@pytest.mark.parametrize(
    ("labels", "names"), [(["BF", "GFP"], ["BF", "GFP"]), (["c:1/2 - a", "c:2/2 - a"], ["ch1", "ch2"])]
)
def test_imagej_labels_name_the_channels_if_they_are_names(labels, names, picture, save):
    pixels = np.stack([picture(), picture("gfp")])
    assert list(read(save("a.tif", pixels, imagej=True, metadata={"Labels": labels})).channels) == names
