# The standalone build: `pyinstaller packaging/wormsight.spec` makes dist/wormsight/.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules, copy_metadata

import wormsight


def is_no_test(name):
    return not {"tests", "_tests", "conftest", "testing", "benchmarks"} & set(name.split("."))


datas = collect_data_files("wormsight")
datas += copy_metadata("wormsight", recursive=True)  # reports state the libraries' versions
binaries = []
hidden = [
    *collect_submodules("wormsight"),
    *collect_submodules("imagecodecs"),
    *(f"matplotlib.backends.backend_{name}" for name in ("agg", "qtagg", "svg", "pdf")),
]
# These find their own modules and files by name, which PyInstaller cannot follow.
for package in ("napari", "napari_builtins", "napari_resources", "napari_svg", "vispy", "magicgui", "app_model"):
    files, libraries, modules = collect_all(package, filter_submodules=is_no_test, exclude_datas=["**/_tests"])
    datas, binaries, hidden = datas + files, binaries + libraries, hidden + modules

analysis = Analysis(
    ["launcher.py"],
    pathex=[str(Path(wormsight.__file__).parents[1])],
    datas=datas,
    binaries=binaries,
    hiddenimports=hidden,
    excludes=[
        *("torch", "onnx", "onnxscript", "huggingface_hub", "safetensors", "sympy", "distributed"),
        *("IPython", "ipykernel", "napari_console", "qtconsole", "jedi", "tkinter"),
        *("pytest", "_pytest", "hypothesis", "mypy", "statsmodels"),
        "readline",  # GPL
    ],
    module_collection_mode={"wormsight": "pyz+py"},  # Numba's cache needs the sources
)
program = EXE(
    PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="wormsight", console=sys.platform == "linux"
)
folder = COLLECT(
    program,
    [binary for binary in analysis.binaries if "libreadline" not in binary[0]],
    analysis.datas,
    name="wormsight",
)
if sys.platform == "darwin":
    BUNDLE(folder, name="wormsight.app", bundle_identifier="org.wormsight.app", version=version("wormsight"))
