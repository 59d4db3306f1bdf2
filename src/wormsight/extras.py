"""The libraries that a plain install leaves out, and the command that adds them."""

import sys
from importlib.metadata import requires
from importlib.util import find_spec

from wormsight.errors import WormsightError

_MODULES = {"app": ["napari"], "train": ["torch", "onnx", "onnxscript"], "cluster": ["distributed"]}


def require_extra(extra: str, needed_by: str) -> None:
    missing = [name for name in _MODULES[extra] if not find_spec(name)]
    if missing and getattr(sys, "frozen", False):
        raise WormsightError(f"{needed_by} is not in the standalone build. Install wormsight with Python.")
    if missing:
        raise WormsightError(
            f"{needed_by} needs {missing[0]}, which a plain install leaves out. To add it, run in a terminal:"
            f"\n\n{install_command(extra)}"
        )


def install_command(extra: str) -> str:
    """It names the libraries and this very Python, since on PyPI anyone could take the name "wormsight"."""
    listed = (requirement.partition(";") for requirement in requires("wormsight") or ())
    libraries = [f'"{name.strip()}"' for name, _, marker in listed if marker.strip() == f"extra == '{extra}'"]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    installer = f"{python} -m pip install" if find_spec("pip") else f"uv pip install --python {python}"
    return " ".join([installer, *libraries])
