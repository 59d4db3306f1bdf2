#!/bin/sh
# Build the standalone for Linux into a folder, and try it on three simulated images:
#   packaging/build_and_try.sh build/standalone
set -eu
here=$(dirname "$0")
python -m PyInstaller --noconfirm --log-level WARN --distpath "$1/dist" --workpath "$1/work" "$here/wormsight.spec"
python - "$1" <<'END'
import sys

import tifffile

from wormsight.simulate.field import simulate_field

for seed in range(3):
    tifffile.imwrite(f"{sys.argv[1]}/worms{seed}.tif", simulate_field(seed)[0].image)
END
xvfb-run -a -s "-screen 0 1366x768x24" "$here/try_linux.sh" "$1/dist/wormsight/wormsight" "$1"/worms?.tif
