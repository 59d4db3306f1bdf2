"""The app's response times, which app_speed.py takes in a real window."""

import json
from pathlib import Path

from common import python

from timings.bench import Bench
from timings.clock import Cost
from timings.table import Goal


def app(bench: Bench) -> None:
    if not bench.is_first_size and bench.size != "huge":
        return
    rafts, images = (10, 5000) if bench.size == "huge" else (2, 500)
    script = Path(__file__).parents[1] / "app_speed.py"
    for row in json.loads(python(script, "--json", "--rafts", rafts, "--images", images)):
        bench.add(row["name"], "app", Cost(row["seconds"], row.get("cpu")), goal=Goal(yardsticks=row["goal"]))
