"""The libraries that a plain install leaves out."""

from importlib.util import find_spec

from wormsight.errors import WormsightError


def require_training_extra() -> None:
    if missing := [name for name in ("torch", "onnx", "onnxscript") if not find_spec(name)]:
        raise WormsightError(
            f'This needs {missing[0]}, which a plain install leaves out. Run: pip install "wormsight[train]"'
        )
