import numpy as np
import pytest

from wormsight.errors import WormsightError
from wormsight.images.discover import find_fields
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.images.options import ReadOptions


@pytest.mark.parametrize("name", ["a_labels.tif", "a_cp_masks.tif", "masks/a.tif", "out/a.tif_mask.tif"])
@pytest.mark.parametrize("channels", [None, "signal=.tif"])
def test_labels_beside_their_image_are_no_image(name, channels, picture, save, tmp_path):
    save("a.tif", picture("gfp"))
    save(name, (picture("gfp") > picture("gfp").mean()).astype(np.uint8))
    found = find_fields([tmp_path], ReadOptions(channels))
    assert [(source.name, len(source.channels)) for source in found.sources] == [("a.tif", 1)]
    assert name in found.pairing


def test_a_photograph_with_such_a_name_and_a_mask_alone_stay(picture, save, tmp_path):
    save("a.tif", picture())
    save("a_labelled.tif", picture(seed=1))
    save("b_mask.tif", np.eye(50, dtype=np.uint8))
    assert len(find_fields([tmp_path]).sources) == 3


def test_partners_are_named_from_the_input(tmp_path):
    paths = {"bright": "day/BF/a.tif", "gfp": "day/GFP/a.tif", "red": "day/BF/a.tif"}
    source = FieldSource("day/BF/a.tif#2", tuple(ChannelSource(n, tmp_path / p) for n, p in paths.items()))
    assert source.partner_names() == {"gfp": "day/GFP/a.tif"}


@pytest.mark.parametrize("shapes", [[], [(4, 5, 3)], [(4, 5), (5, 4)]])
def test_a_field_is_planes_of_one_size(shapes):
    with pytest.raises(WormsightError, match="two-dimensional"):
        Field({str(number): np.zeros(shape) for number, shape in enumerate(shapes)})
