"""The desktop app. `control` holds its logic, free of Qt; `view` and `steps` show it."""

import sys

# On Linux, PyTorch imports Triton, whose LLVM crashes the process once Mesa has loaded its own for a window.
sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
