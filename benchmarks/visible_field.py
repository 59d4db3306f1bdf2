"""Which labelled worms a mask, a field stop or a wall puts at the edge, and what finding it costs."""

import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from common import DATA

from wormsight.exchange.coco import read_coco
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.outside import outside_of
from wormsight.images.read import read_field
from wormsight.segment.flags import flagged
from wormsight.segment.settings import Limits


def main() -> None:
    total: Counter[str] = Counter()
    seconds = []
    for truth in [*sorted(DATA.glob("labs/*/*/truth.json")), DATA / "bbbc010/train/truth.json"]:
        files, counts = {path.name: path for path in truth.parent.rglob("*")}, Counter[str]()
        for image in read_coco(truth):
            field = read_field(FieldSource("", (ChannelSource("a", files[Path(image.name).name]),)))
            labels = image.worms()
            worms = [replace(worm, cut=False) for worm in labels]
            start = time.process_time()
            outside = outside_of(field, worms)
            seconds.append(time.process_time() - start)
            before, after = (flagged(worms, field.shape, Limits(), parts) for parts in ((), outside))
            for label, old, new in zip(labels, before, after, strict=True):
                if old.included and outside:
                    counts[
                        f"{'cut' if label.cut else 'whole'}, {'included' if new.included else 'edge'}"
                    ] += 1
        if counts:
            print(truth.parent.relative_to(DATA), dict(sorted(counts.items())))
        total += counts
    print("All images with an outside:", dict(sorted(total.items())))
    print(
        f"ms an image: median {1000 * sorted(seconds)[len(seconds) // 2]:.1f}, most {1000 * max(seconds):.1f}"
    )


if __name__ == "__main__":
    main()
