# The standalone build: `pyinstaller packaging/wormsight.spec` makes dist/wormsight/.
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_all, collect_data_files, collect_submodules, copy_metadata

import wormsight


def is_no_test(name):
    return not {"tests", "_tests", "conftest", "testing", "benchmarks"} & set(name.split("."))


def is_needed(file):
    """Not the GPL readline, nor PyTorch's test programs and headers."""
    return not re.search(r"libreadline|^torch/(test/|include/|bin/(?!torch_shm_manager))", Path(file).as_posix())


def with_pythons_library(name, source, kind):
    """A Python may bring a newer libexpat, say, than the system's one, which Qt leads PyInstaller to."""
    own = Path(sys.base_prefix, "lib", name)
    return name, str(own) if kind == "BINARY" and own.is_file() else source, kind


datas = collect_data_files("wormsight")
datas += copy_metadata("wormsight", recursive=True)  # reports state the libraries' versions
datas += [(str(Path(SPECPATH).parent / "docs"), "wormsight/manual")]
for package in ("torch", "onnx", "onnxscript", "safetensors"):
    datas += copy_metadata(package, recursive=True)
# The quantiser imports these by their bare names, from their own folder.
datas += collect_data_files("onnxruntime.transformers", include_py_files=True, includes=["*.py"])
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
for package in ("onnx", "onnxscript", "onnx_ir"):  # for Teach
    hidden += collect_submodules(package, lambda name: is_no_test(name) and ".backend" not in name)

analysis = Analysis(
    ["launcher.py"],
    pathex=[str(Path(wormsight.__file__).parents[1])],
    datas=datas,
    binaries=binaries,
    hiddenimports=hidden,
    excludes=[
        *("huggingface_hub", "distributed"),
        *("IPython", "ipykernel", "napari_console", "qtconsole", "jedi", "tkinter"),
        *("pytest", "_pytest", "hypothesis", "mypy", "statsmodels"),
        "readline",  # GPL
    ],
    # Numba's cache needs the sources, and so does the export of a taught network.
    module_collection_mode=dict.fromkeys(("wormsight", "onnxscript"), "pyz+py"),
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="wormsight",
    # Without a console, commands on Windows print nothing. One that a double-click opened is hidden.
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(
    program,
    [with_pythons_library(*entry) for entry in analysis.binaries + analysis.datas if is_needed(entry[0])],
    name="wormsight",
)
if sys.platform == "darwin":
    BUNDLE(folder, name="wormsight.app", bundle_identifier="org.wormsight.app", version=version("wormsight"))
