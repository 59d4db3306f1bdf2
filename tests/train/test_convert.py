import numpy as np
import pytest
import torch

from wormsight.app.control.project import read_model
from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.segment.model import load_model
from wormsight.segment.network import sigmoid
from wormsight.train.paper.convert import convert_checkpoint
from wormsight.train.paper.settings import PaperSettings
from wormsight.train.paper.start import continued
from wormsight.train.paper.unet import UNet


def test_the_reference_checkpoint_reproduces_its_logits(shared, tmp_path):
    reference = np.load(shared / "reference" / "segbio-checkpoint.npz")
    state = {f"_orig_mod.{name[6:]}": torch.tensor(x) for name, x in reference.items() if "/" in name}
    torch.save({"epoch": 3, "model": state}, tmp_path / "unet.pth")
    convert_checkpoint(tmp_path / "unet.pth", tmp_path / "unet.model")
    network = continued(read_model(tmp_path / "unet.pth"), PaperSettings()).requires_grad_(False)
    assert np.allclose(network(torch.tensor(reference["input"])), reference["logits"], atol=1e-4)

    image = np.random.default_rng(0).integers(0, 200, (512, 512), np.uint8)
    maps = load_model(tmp_path / "unet.model").predict(Field({"bright": image}))
    logits = network(torch.tensor(image / np.float32(255))[None, None])[0].numpy()
    assert np.allclose([maps.foreground, maps.boundary, maps.seed], sigmoid(logits), atol=1e-3)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_bad_checkpoints_are_refused_and_no_code_is_run(tmp_path):
    path, touched = tmp_path / "unet.pth", tmp_path / "touched"
    two_channels = UNet(PaperSettings(depth=2, filters=2, more_channels=("gfp",))).state_dict()
    for message, write in (
        ("never run", lambda: torch.save({"model": Touch(touched)}, path)),
        ("damaged", lambda: path.write_bytes(path.read_bytes()[:200])),
        ("damaged", lambda: path.write_bytes(b"")),
        ("damaged", lambda: path.write_text("some text")),
        ("not the weights", lambda: torch.save({"weight": torch.ones(3)}, path)),
        ("reads 2 channel", lambda: torch.save(two_channels, path)),
    ):
        write()
        with pytest.raises(WormsightError, match=message):
            convert_checkpoint(path, tmp_path / "unet.model")
    assert list(tmp_path.iterdir()) == [path]
