"""The pixel classifier: its commands, its entropy beside scikit-image's, its tree beside scikit-learn's."""

from pathlib import Path

import numpy as np
import tifffile
from common import DATA, truth_of_some
from skimage.filters import rank
from sklearn.tree import DecisionTreeClassifier

from timings import clock, inputs
from timings.bench import Bench
from timings.table import Goal, Peer
from wormsight import import_labels, segment_images
from wormsight.pixels.bank import SUBSETS, Attributes
from wormsight.pixels.filters.entropy import CEILINGS
from wormsight.pixels.j48.learn import J48
from wormsight.pixels.prepare import Levels, prepared, stretched

_TRAIN, _SHAPE, _BANK = DATA / "bbbc010/train", (520, 694), SUBSETS[1]


def pixels(bench: Bench) -> None:
    if bench.size == "huge":
        return
    kind = bench.pick("fluorescence", "brightfield")
    raw = tifffile.imread(min((_TRAIN / kind).glob("*.tif")))
    image = prepared(raw, _SHAPE, Levels.suiting([raw]))
    _entropy(bench, kind, image)
    _tree(bench, image, bench.pick(20_000, 200_000))
    _commands(bench)


def _entropy(bench: Bench, kind: str, image: np.ndarray) -> None:
    def theirs() -> None:
        values = stretched(image)
        for radius in (1, 2, 4, 8, 16):
            y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
            for top in CEILINGS:
                rank.entropy(values, x**2 + y**2 <= radius**2 + radius, mask=values < top)

    def ours(_: Path | None = None) -> None:
        list(Attributes(image).planes(_BANK))

    ours()  # compiles it
    peer = Peer("scikit-image", clock.of_call(theirs).seconds)
    bench.call(f"20 entropy planes of 694 x 520, {kind}", ours, goal=Goal(speedup=20), peer=peer)


def _tree(bench: Bench, image: np.ndarray, count: int) -> None:
    rng = np.random.default_rng(0)
    rows = Attributes(image).rows(_BANK, rng.choice(image.size, count))
    mixed = rows[:, [4, 12, 19]].sum(axis=1) + rng.normal(0, 0.5, count)
    is_worm = mixed > np.median(mixed)
    J48().learn(rows[:2000], is_worm[:2000], _BANK.names)  # compiles it
    theirs = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    bench.call(
        f"a tree on {count:,} rows of {rows.shape[1]} attributes",
        lambda _: J48().learn(rows, is_worm, _BANK.names),
        goal=Goal(speedup=1),
        peer=Peer("scikit-learn", clock.of_call(lambda: theirs.fit(rows, is_worm)).seconds),
    )


def _commands(bench: Bench) -> None:
    wanted = bench.pick(("_A13_", "_A14_"), ("",))  # parts of the names
    truth = truth_of_some(
        _TRAIN / "truth-fluorescence.json",
        lambda name: any(well in name for well in wanted),
        bench.fresh().with_suffix(".json"),
    )
    what = f"{import_labels(truth, _TRAIN / 'fluorescence', labels := bench.fresh()).images} wells"
    model = bench.fresh()
    # These worms cover about 1000 pixels, so the paper's size filter of 4000 is scaled down.
    options = "--out", model, "--preset", "paper", "--min-area", 620
    bench.command(f"train on {what}", lambda _: ["pixels", "train", labels, *options])
    if bench.size == "small":
        bench.command(f"rank on {what}", lambda _: ["pixels", "rank", labels])
        bench.command(f"compare on {what}", lambda _: ["pixels", "compare", labels, "--rows", 2000])
    count = bench.pick(10, 50)
    images, goal = inputs.wells(bench, count, channels="1"), Goal(yardsticks=bench.pick(None, 0.4))
    what = f"each of {count} wells, with that tree"
    bench.command(what, lambda out: ["segment", images, "--out", out, "--model", model], count, goal=goal)
    bench.call(what, lambda out: segment_images(images, out, model=model), count, goal=goal)
