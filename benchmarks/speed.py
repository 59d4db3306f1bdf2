"""Time from file to table and overlay, in yardsticks, through the command line and the API."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

from common import DATA, yardstick


def measured(*arguments: object, status: int = 0) -> tuple[float, float]:
    """Seconds and peak megabytes of one whole process. A child's peak is never below its parent's."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        command = [sys.executable, "-m", "wormsight", *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=output)
        _, ended, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(ended)
        if process.returncode != status:
            output.seek(0)
            sys.exit(output.read().decode())
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def batch_of(fields: list[list[Path]], count: int, folder: Path) -> Path:
    """`count` fields, going round those given."""
    for number, files in enumerate(islice(cycle(fields), count)):
        copy = folder / f"copy{number // len(fields)}"
        copy.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, copy)
    return folder


def print_cpu_by_step(images: Path, scratch: Path, model_path: Path | None) -> None:
    from wormsight.images.discover import find_fields
    from wormsight.images.read import read_field
    from wormsight.measure.field import measure_field
    from wormsight.results.folder import ResultsFolder
    from wormsight.results.overlay import overlay_jpeg
    from wormsight.results.record import Record
    from wormsight.segment.model import load_model
    from wormsight.segment.pipeline import find_worms
    from wormsight.segment.settings import SegmentSettings

    model, folder, steps = load_model(model_path, threads=1), ResultsFolder.create(scratch), {}

    def step(name: str, work: Callable, *arguments: object):
        start = time.process_time()
        result = work(*arguments)
        steps.setdefault(name, []).append(time.process_time() - start)
        return result

    with folder.writing():
        for source in find_fields([images]).sources:
            field = step("read", read_field, source)
            worms = step("model", find_worms, field, model, SegmentSettings())
            step("measure, draw and store", folder.save, Record(source, field.shape, tuple(worms)), field)
            step("of which measure", measure_field, field, worms)
            step("of which draw", overlay_jpeg, field.image, worms)
    print(
        "CPU ms a raft: "
        + ", ".join(f"{name} {1000 * statistics.median(t):.1f}" for name, t in steps.items())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100, help="in each batch")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    count, unit = arguments.images, yardstick()
    model = ["--model", arguments.model] if arguments.model else []
    print(f"One yardstick: {unit:.3f} s. Batches of {count}; the command line's times include its start.")

    def show(what: str, limit: float, seconds: float, megabytes: float | None = None) -> None:
        memory = "" if megabytes is None else f", peak {megabytes:.0f} MB"
        print(f"{what:<45}{seconds / unit:6.3f} yardsticks (at most {limit}), {seconds:.3f} s{memory}")

    with tempfile.TemporaryDirectory() as name:
        scratch, rafts = Path(name), sorted((DATA / "rafts" / "images").iterdir())
        wells: dict[str, list[Path]] = {}
        for file in sorted((DATA / "bbbc010" / "test").glob("*/*_w[12]*")):
            wells.setdefault(file.name.split("_w")[0], []).append(file)
        batches = {
            "raft": (0.2, batch_of([[raft] for raft in rafts], count, scratch / "rafts")),
            "two-channel well": (0.25, batch_of(list(wells.values()), count, scratch / "wells")),
        }
        show("--help", 0.3, *sorted(measured("--help") for _ in range(5))[2])
        alone = (measured("segment", rafts[i], "--out", scratch / f"one{i}", *model) for i in range(3))
        show("One raft, as a whole process", 3, *sorted(alone)[1])
        for what, (limit, images) in batches.items():
            seconds, megabytes = measured("segment", images, "--out", f"{images}-cli", *model)
            show(f"A {what} in a batch, command line", limit, seconds / count, megabytes)

        from wormsight.results.batch import segment

        for what, (limit, images) in batches.items():
            start = time.perf_counter()
            run = segment(images, f"{images}-api", model=arguments.model)
            assert run.segmented == count, run.problems
            show(f"A {what} in a batch, API", limit, (time.perf_counter() - start) / count)
        print_cpu_by_step(rafts[0].parent, scratch / "steps", arguments.model)


if __name__ == "__main__":
    main()
