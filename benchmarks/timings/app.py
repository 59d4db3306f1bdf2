"""The app's response times, which app_speed.py and gallery_speed.py take in a real window."""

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
    scripts, worms = Path(__file__).parents[1], 20_000 if bench.size == "huge" else 2000
    for script, *sizes in (
        ("app_speed.py", "--rafts", rafts, "--images", images),
        ("gallery_speed.py", "--worms", worms),
    ):
        for row in json.loads(python(scripts / script, "--json", *sizes)):
            cost = Cost(row["seconds"], row.get("cpu"))
            bench.add(row["name"], "app", cost, goal=Goal(yardsticks=row["goal"]))
