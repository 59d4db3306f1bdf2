import os
import subprocess
import sys

import tifffile

from wormsight.simulate.field import simulate_field


def test_a_run_leaves_no_device_id_or_queued_events_in_the_home_folder(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    tifffile.imwrite(tmp_path / "worm.tif", simulate_field(0, shape=(200, 260), count=1, width=10)[0].image)
    # Little is inherited, since ONNX Runtime keeps quiet by itself where it sees a CI's variables.
    environment = {
        name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SYSTEMROOT") if name in os.environ
    }
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
    command = [sys.executable, "-m", "wormsight", "segment", "worm.tif", "--out", "results"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "results" / "worms.csv").is_file()
    assert not list(home.rglob("*"))
