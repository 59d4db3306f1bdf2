"""What counting spots adds to the CPU time of an image, from its file to its rows and overlay."""

import time

from common import DATA

from wormsight.images.discover import find_fields
from wormsight.images.options import ReadOptions
from wormsight.images.read import read_field
from wormsight.measure.assays import Assays
from wormsight.results.derived import derive
from wormsight.results.record import Record
from wormsight.segment.model import load_model
from wormsight.segment.pipeline import find_worms

SETS = {  # the channels, and the one with the spots
    "unlabelled/gfp-pairs": ("bright=d4,gfp=d1", "gfp"),
    "unlabelled/bbbc012": ("bright=w1,gfp=w2", "gfp"),
    "labs/train/gfp-sorter/images": (None, "intensity"),
}


def main() -> None:
    model = load_model(threads=1)
    for folder, (channels, spotted) in SETS.items():
        plain = added = 0.0
        sources = find_fields([DATA / folder], ReadOptions(channels)).sources[:6]
        for source in sources:
            start = time.process_time()
            field = read_field(source)
            record = Record(source, field.shape, tuple(find_worms(field, model))).on(field)
            found = time.process_time()
            derive(record, field, 20)
            without = time.process_time()
            derive(record, field, 20, Assays.of(spots=spotted))
            plain += without - start
            added += time.process_time() - without - (without - found)
        print(f"{folder}: {plain / len(sources):.2f} s an image, and spots add {added / plain:.0%}")


if __name__ == "__main__":
    main()
