"""The standalone program. Started bare or on files it opens the app; the other commands work as usual."""

import multiprocessing
import os
import sys

from typer.main import get_group

from wormsight.cli import build_cli, main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.platform == "linux":  # the browser that shows a report must not load this folder's libraries
        os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    first = sys.argv[1] if len(sys.argv) > 1 else ""
    if first not in get_group(build_cli()).commands and not first.startswith("-"):
        sys.argv.insert(1, "app")
    main()
