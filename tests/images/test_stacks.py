import czifile
import numpy as np
import pytest
import tifffile

from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.formats import open_image
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field

TZC = np.random.default_rng(0).integers(0, 4096, (2, 3, 2, 20, 30), np.uint16)


def fields(path, **options):
    discovery = find_fields([path], ReadOptions(**options))
    assert not discovery.problems
    return {source.name: read_field(source) for source in discovery.sources}


@pytest.mark.parametrize(
    "kind", [{"imagej": True}, {"imagej": True, "truncate": True, "byteorder": ">"}, {"ome": True}]
)
def test_a_stack_is_refused_until_its_planes_are_chosen(kind, save):
    path = save("a.tif", TZC, metadata={"axes": "TZCYX"}, **kind)
    (problem,) = find_fields([path]).problems
    assert all(text in problem for text in ("a.tif", "z-stack of 3", "--z", "--time"))
    assert "past its end" in find_fields([path], ReadOptions(z="4", time="1")).problems[0]
    for z, expected in {"2": TZC[:, 1], "max": TZC.max(axis=1), "mean": TZC.mean(axis=1)}.items():
        found = fields(path, channels="b=2,a=1", z=z, time="all")
        assert list(found) == ["a.tif#time0001", "a.tif#time0002"]
        assert np.allclose([[field.channels[name] for name in "ab"] for field in found.values()], expected)


@pytest.mark.parametrize("page_by_page", [False, True])
def test_unmarked_pages_are_never_guessed(page_by_page, save):
    pages = TZC[0, 0]
    for part in pages if page_by_page else [pages]:
        path = save("a.tif", part, append=True)
    assert "--page" in find_fields([path], ReadOptions(z="1")).problems[0]
    assert np.array_equal(fields(path, page="2")["a.tif"].image, pages[1])
    assert np.array_equal(list(fields(path, channels="x=2,y=1")["a.tif"].channels.values()), pages[::-1])


def test_each_ome_position_is_a_field_with_its_own_channels(picture, tmp_path):
    both = np.stack([picture("gfp"), picture("bright")])
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        exposures = {"ExposureTime": [0.2, 0.01]}
        file.write(
            both,
            metadata={"Name": "B03", "axes": "CYX", "Channel": {"Name": ["GFP", "T"]}, "Plane": exposures},
        )
        file.write(both[::-1], metadata={"Name": "B04", "axes": "CYX", "Channel": {"Name": ["T", "GFP"]}})
    found = fields(tmp_path)
    assert list(found) == ["a.ome.tif#B03", "a.ome.tif#B04"]
    assert found["a.ome.tif#B03"].exposures == {"GFP": 200, "T": 10}
    for field in [*found.values(), *fields(tmp_path, channels="T=t,GFP=gfp").values()]:
        assert list(field.channels) == ["T", "GFP"] and np.array_equal(field.image, picture("bright"))
    assert "1 (GFP), 2 (T)" in find_fields([tmp_path], ReadOptions("a=0,b=1")).problems[0]


def test_an_ome_set_with_a_file_for_each_channel_is_one_field(picture, save, tmp_path):
    planes = "".join(
        f'<Channel ID="Channel:{c}" Name="{name}"/><TiffData FirstC="{c}" IFD="0" PlaneCount="1">'
        f'<UUID FileName="{c}.ome.tif">urn:uuid:{c}</UUID></TiffData>'
        for c, name in enumerate(["gfp", "bright"])
    )
    for c, name in enumerate(["gfp", "bright"]):
        xml = (
            f'<?xml version="1.0"?><OME UUID="urn:uuid:{c}"><Image><Pixels DimensionOrder="XYCZT" '
            f'Type="uint16" SizeX="200" SizeY="160" SizeC="2" SizeZ="1" SizeT="1">'
            f"{planes}</Pixels></Image></OME>"
        )
        save(f"{c}.ome.tif", picture(name), description=xml, metadata=None, ome=False)
    (field,) = fields(tmp_path).values()
    assert all(np.array_equal(field.channels[name], picture(name)) for name in ("bright", "gfp"))


def test_each_czi_scene_is_a_field(czi_files):
    found = fields(czi_files / "stacks.czi", z="3")
    written = np.arange(TZC.size).reshape(TZC.shape)
    assert [field.pixel_size for field in found.values()] == [2, 2]
    assert np.array_equal([field.channels["Phase"] for field in found.values()], written[:, 2, 1])


@pytest.mark.parametrize("flaw", ["in several files", "not written to its end"])
def test_a_czi_that_lacks_planes_is_refused(flaw, czi_files, tmp_path):
    content = bytearray((czi_files / "stacks.czi").read_bytes())
    with czifile.CziFile(czi_files / "stacks.czi") as file:
        file_part, update_pending = file.subblock_directory[-1].offset + 14, 100
    content[file_part if flaw == "in several files" else update_pending] = 1
    (tmp_path / "a.czi").write_bytes(content)
    with pytest.raises(WormsightError, match=flaw), open_image(tmp_path / "a.czi"):
        pass


@pytest.mark.parametrize(
    "options", [{"z": "0"}, {"time": "last"}, {"pixel_size": 0}, {"channels": "gfp"}, {"channels": "a=1,a=2"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(WormsightError, match=f"--{next(iter(options)).replace('_', '-')}"):
        ReadOptions(**options)
