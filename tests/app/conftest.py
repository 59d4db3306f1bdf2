import os
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
import tifffile

from wormsight.simulate.field import simulate_field


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("screen"))  # windows would take each other's keyboard


@pytest.fixture(scope="session")
def screen(request, tmp_path_factory):
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        pytest.skip("there is no screen; run pytest under xvfb-run")
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("settings"))  # for the recent experiments
    return request.getfixturevalue("qapp")


@pytest.fixture
def opened(screen):
    """What the app has asked the system to open."""
    with patch("qtpy.QtGui.QDesktopServices.openUrl") as open_url:
        yield open_url


@pytest.fixture
def user(opened, caplog):
    from app.user import User

    person = User()
    yield person
    person.close()
    assert not [record for record in caplog.get_records("call") if record.name.startswith("wormsight")]


@pytest.fixture
def plate(tmp_path):
    """Six wells of two channels. Those of column 3 are half as bright as those of column 2."""
    folder, truth = tmp_path / "plate", {}
    folder.mkdir()
    for seed, well in enumerate(["B02", "C02", "D02", "B03", "C03", "D03"]):
        signal = 400 if well.endswith("2") else 200
        field, truth[f"{well}_w1.tif"] = simulate_field(seed, shape=(320, 400), count=3, signal=signal)
        for number, pixels in enumerate(field.channels.values(), start=1):
            tifffile.imwrite(folder / f"{well}_w{number}.tif", pixels)
    return folder, truth
