import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import WormsightError
from wormsight.segment import network
from wormsight.segment.model import load_model, model_of
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.tone import toned
from wormsight.simulate.field import simulate_field

FIELD, _ = simulate_field(0, shape=(300, 400), count=3, width=12)


@given(st.floats(1e-4, 300), st.floats(-100, 1000), st.sampled_from(["bright", "gfp"]))
def test_tone_ignores_gain_and_offset(gain, offset, channel):
    image = FIELD.channels[channel]
    assert np.abs(toned((image + offset) * gain) - toned(image)).max() < 1e-3


def test_a_hot_pixel_does_not_change_the_rest():
    image = FIELD.image.copy()
    image[5, 5] = 65535
    assert np.abs(toned(image) - toned(FIELD.image))[10:].max() < 0.01


def test_tiles_leave_no_seam(monkeypatch):
    finder, image = load_model().networks.finder, toned(FIELD.image)[None]
    whole = finder.tiled(image, 16, 2)
    monkeypatch.setattr(network, "_TILE", 288)
    tiled = finder.tiled(image, 16, 2)
    assert tiled.shape == whole.shape == (4, 150, 200)
    assert np.abs(network.sigmoid(tiled[:3]) - network.sigmoid(whole[:3])).max() < 0.1


def test_the_shipped_model_is_small_and_names_no_machine():
    assert SHIPPED_MODEL.stat().st_size <= 15_000_000
    assert b"site-packages" not in SHIPPED_MODEL.read_bytes()


def test_a_model_file_keeps_its_identity_under_any_name(tmp_path):
    file = ModelFile("tracing", {"b": 1, "a": [2.5]}, {"weights": b"123"})
    file.write(tmp_path / "any name")
    assert ModelFile.read(tmp_path / "any name").digest == file.digest
    assert ModelFile("tracing", file.settings, {"weights": b"124"}).digest != file.digest


def test_bad_model_files_are_refused_with_the_cause(tmp_path):
    (tmp_path / "cut").write_bytes(SHIPPED_MODEL.read_bytes()[:1000])
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("model.json", '{"format_version": 99, "kind": "tracing", "settings": {}}')
    for name, cause in (("cut", "damaged"), ("newer", "newer version"), ("absent", "No such file")):
        with pytest.raises(WormsightError, match=cause):
            load_model(tmp_path / name)
    with pytest.raises(WormsightError, match="damaged"):
        model_of(ModelFile("tracing", {}, {}))


def test_directml_gets_one_thread_at_a_time(monkeypatch):
    inside, company = [], []

    class Session:
        def __init__(self, *_):
            self.run()

        def get_outputs(self):
            return []

        def get_inputs(self):
            return []

        def run(self, *_):
            inside.append(self)
            time.sleep(0.005)
            company.append(len(inside))
            inside.pop()
            return []

    monkeypatch.setattr(network.onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(network.onnxruntime, "get_available_providers", lambda: ["DmlExecutionProvider"])
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: network.Network(b"")(), range(8)))
    assert company == [1] * 16
