import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage.filters import rank

from wormsight.errors import WormsightError
from wormsight.pixels.bank import FAMILIES, RANKING_BANK, SUBSETS, Attributes, FilterBank
from wormsight.pixels.filters import entropy, oriented, smoothing
from wormsight.pixels.prepare import stretched

EVERYTHING = FilterBank(FAMILIES, 1, 16)


@pytest.fixture(scope="module")
def reference(shared):
    return dict(np.load(shared / "reference/weka/families.npz"))


@pytest.fixture(scope="module")
def planes(reference):
    return dict(Attributes(reference["image"]).planes(EVERYTHING))


def test_names_and_order_are_wekas(shared):
    assert EVERYTHING.names == (shared / "reference/weka/attribute_names_1-16.txt").read_text().splitlines()


def test_subsets_have_the_papers_counts():
    assert [len(bank.names) + 1 for bank in SUBSETS.values()] == [22, 10, 27, 12, 75, 28, 80, 30]
    assert len(RANKING_BANK.names) + 1 == 141


def test_entropy_matches_fiji(shared):
    expected = dict(np.load(shared / "reference/weka/entropy.npz"))
    found = dict(Attributes(expected.pop("image")).planes(FilterBank(("Entropy",), 1, 32)))
    for name, plane in expected.items():
        np.testing.assert_allclose(found[name], plane, rtol=0, atol=1e-6, err_msg=name)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=24)), st.integers(1, 20))
def test_entropy_matches_scikit_image_at_any_size(image, radius):
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    values, window = stretched(image), x**2 + y**2 <= radius**2 + radius
    expected = [rank.entropy(values, window, mask=values < ceiling) for ceiling in entropy.CEILINGS]
    np.testing.assert_allclose(entropy.entropy(image, radius), expected, rtol=0, atol=1e-6)


def test_the_widest_entropy_window_does_not_overflow():
    image = np.zeros((260, 260), np.uint8)
    image[:, 130:] = 255
    assert entropy.entropy(image, 128)[:, 130, 130] == pytest.approx([0, 0, 0, 1], abs=1e-4)


def test_the_other_families_match_fiji(reference, planes):
    compared = set()
    for name in reference.keys() & planes.keys():
        error = np.abs(planes[name] - reference[name])
        if name.startswith("Anisotropic"):
            assert error.mean() < 0.6, name
        elif "Orientation" in name:
            gap = reference[name.replace("Orientation", "Normalized_Eigenvalue_Difference")] ** 0.5
            assert np.minimum(error, np.abs(np.pi - error))[gap > 0.05 * gap.max()].max() < 0.01, name
        elif name == "Kuwahara_19_ 10_0":
            assert error.max() < 2.001 and np.mean(error > 0.01) < 0.005
        else:
            assert error.max() <= 5e-4 * np.ptp(reference[name]), name
        compared |= {family for family in FAMILIES if name.startswith(family)}
    assert compared == set(FAMILIES) - {"Entropy", "Gabor"}
    np.testing.assert_allclose(
        planes["Membrane_projections_0_19_1"], reference["Membrane_projections_3_19_1"] / 10, rtol=1e-5
    )


def test_five_rounds_of_diffusion_match_exactly(reference):
    (found,) = smoothing.diffusion(reference["image"], 1, 0.1, rounds=5)
    np.testing.assert_array_equal(found, reference["Anisotropic_diffusion_5_1_0.1_0.9_1.0"])


@pytest.mark.parametrize("setting", [(1.0, 0.25, 0, 2.0), (2.0, 2.0, 2, 3.0)])
def test_gabor_follows_its_definition(reference, setting):
    sigma, aspect, phase, frequency = setting
    side = 6 * int(max(sigma, sigma / aspect)) + 1
    y, x = np.indices((side, side)) - side // 2
    responses = []
    for angle in np.radians(range(0, 180, 18)):
        u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        wave = np.cos(2 * np.pi * frequency * u / side + phase * np.pi / 4)
        kernel = np.exp(-(u**2 + aspect**2 * v**2) / (2 * sigma**2)) * wave
        response = ndimage.convolve(reference["image"].astype(float), kernel, mode="mirror")
        responses.append((response - response.mean()) / response.std())
    expected = np.max(responses, axis=0), np.min(responses, axis=0)
    np.testing.assert_allclose(oriented.gabor(reference["image"], *setting), expected, atol=1e-3)


@pytest.mark.parametrize("image", [np.full((30, 20), 7), [[3]], [[0, 255, 9]]])
def test_blank_and_tiny_images_give_finite_planes(image):
    image = np.array(image, np.uint8)
    for name, plane in Attributes(image).planes(FilterBank(FAMILIES, 1, 4)):
        assert plane.shape == image.shape and np.isfinite(plane).all(), name


def test_only_wanted_planes_are_computed_and_kept_ones_only_once(monkeypatch):
    radii, original = [], entropy.entropy
    monkeypatch.setattr(entropy, "entropy", lambda image, r: radii.append(r) or original(image, r))
    attributes = Attributes(np.eye(9, dtype=np.uint8), keep=True)
    for _ in range(2):
        assert list(dict(attributes.planes(SUBSETS[1], ["Entropy_4_64"]))) == ["Entropy_4_64"]
    assert radii == [4]


def test_families_as_people_type_them():
    assert FilterBank.named(["gaussian blur", " ENTROPY"], 1, 2).families == ("Gaussian_blur", "Entropy")
    assert FilterBank.named(["All"], 1, 2).families == FAMILIES
    with pytest.raises(WormsightError, match="'entropie'"):
        FilterBank.named(["entropie"], 1, 2)
    with pytest.raises(WormsightError, match="sigma range"):
        FilterBank(min_sigma=8, max_sigma=4)
