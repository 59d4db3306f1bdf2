"""Fits the weights in segment/tracing/peers.py, and scores each validation set with those of the other sets.

The model must not have learnt from labs/validation: `make model` leaves such a one in left-out.model.
Each image also counts in its three mirror images, since a few worms fare differently in each.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import DATA
from dim_worms import field_with_dim_worms
from other_labs import labs, print_scores, read
from scipy.optimize import minimize
from scipy.special import expit

from wormsight import Field, Mask, find_fields, find_worms, load_model, read_field
from wormsight.exchange.rle import decode, encode
from wormsight.segment.maps import MapEdits
from wormsight.segment.tracing import peers
from wormsight.segment.tracing.untangle import Untangling

NEUTRAL = np.array([3.0, 0, 0, 0])  # the judge's own word, for an outline with no peers
MOST_IMAGES, MOST_WORMS = 6, 30  # that one set counts for
LEARNT_WEIGHT = 0.3  # of a set that the networks know, on which the judge is better than elsewhere
MIRRORS = ((), (0,), (1,), (0, 1))  # axes
UNSEEN = [*sorted(DATA.glob("labs/validation/*")), DATA / "labs" / "train" / "mating-agar"]
LEARNT = [
    DATA / "labs" / "train" / name
    for name in [
        "fiok-fitness",
        "izo-larvae",
        "quantworm-egg",
        "quantworm-lifespan",
        "thesis-red",
        "worme-young",
    ]
]


class Image(NamedTuple):
    field: Field
    entry: dict  # as in a COCO file, as are the labels
    labels: list[dict]
    mirror: tuple[int, ...] = ()  # of the field against the labels

    def unmirrored(self, mask: Mask) -> Mask:
        rows, columns = self.field.shape
        top = rows - mask.bottom if 0 in self.mirror else mask.top
        left = columns - mask.right if 1 in self.mirror else mask.left
        return Mask(top, left, np.flip(mask.pixels, self.mirror))

    def right(self, masks: list[Mask]) -> list[bool | None]:
        """Whether each outline is one whole worm; None where it counts as neither found nor wrong."""
        known = [decode(label["segmentation"]["counts"], self.field.shape) for label in self.labels]
        verdicts = []
        for mask in map(self.unmirrored, masks):
            near = [label for label, other in zip(self.labels, known, strict=True) if mask.shared_area(other)]
            counts = labs.count_image(self.entry, near, [annotation(mask, self.field)])
            verdicts.append(bool(counts["found"]) if counts["found"] or counts["wrong"] else None)
        return verdicts


def annotation(mask: Mask, field: Field) -> dict:
    return {"segmentation": {"size": field.shape, "counts": encode(mask, field.shape)}}


def images_in(folder: Path) -> Iterator[Image]:
    truth = read(folder / "truth.json")
    for name in sorted(truth)[:: -(-len(truth) // MOST_IMAGES)]:
        field = read_field(find_fields([folder / "images" / name]).sources[0])
        for mirror in MIRRORS if folder in UNSEEN else MIRRORS[:1]:
            yield Image(Field({"image": np.flip(field.image, mirror).copy()}), *truth[name], mirror)


def dim_images() -> Iterator[Image]:
    for seed, width in enumerate((9, 12, 16, 24), start=100):
        pixels, worms = field_with_dim_worms(seed, width, 500, touching=True)
        field, (rows, columns) = Field({"gfp": pixels}), pixels.shape
        yield Image(field, {"height": rows, "width": columns}, [annotation(w.mask, field) for w in worms])


def outlines_in(images: list[Image], model) -> np.ndarray:
    """A row for each chosen outline: its terms, how probably it is right if on a worm, and whether it is."""
    rows = []
    for image in images:
        untangling = Untangling(model.reader(image.field), model.predict(image.field), MapEdits(), ())
        untangling.search()
        terms = untangling.peer_terms()
        chosen = [c for c in untangling.choice.best() if c.verdict.whole >= c.verdict.cut]
        verdicts = zip(chosen, image.right([c.mask for c in chosen]), strict=True)
        rows += [
            [*terms[c], c.verdict.right / sum(c.verdict[:4], 1e-12), right]
            for c, right in verdicts
            if right is not None
        ]
    return np.array(rows, float).reshape(-1, len(NEUTRAL) + 2)


def fitted(sets: dict[Path, np.ndarray]) -> np.ndarray:
    rows = np.concatenate(list(sets.values()))
    shares = [
        min(1 / len(MIRRORS) if folder in UNSEEN else 1, MOST_WORMS / max(part[:, -1].sum(), 1))
        * (1 if folder in UNSEEN else LEARNT_WEIGHT)
        for folder, part in sets.items()
        for _ in part
    ]

    def loss(weights: np.ndarray) -> float:
        right = expit(rows[:, :-2] @ weights) * rows[:, -2]
        likelihood = np.where(rows[:, -1], right, 1 - right) + 1e-5
        return -np.log(likelihood) @ shares + ((weights - NEUTRAL) ** 2).sum() / 4

    return minimize(loss, NEUTRAL).x


def scored(images: list[Image], model) -> tuple[Counter, list[tuple[float, bool]]]:
    counts, verdicts = Counter(), []
    for image in images:
        listed = [w for w in find_worms(image.field, model) if not w.rejected and w.midline is not None]
        included = [annotation(image.unmirrored(worm.mask), image.field) for worm in listed if worm.included]
        counts += labs.count_image(image.entry, image.labels, included)
        rights = zip(listed, image.right([worm.mask for worm in listed]), strict=True)
        verdicts += [(worm.confidence, right) for worm, right in rights if right is not None]
    return counts, verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    model = load_model(parser.parse_args().model)
    images = {folder: list(images_in(folder)) for folder in UNSEEN + LEARNT}
    images[Path("simulated")] = list(dim_images())
    sets = {folder: outlines_in(some, model) for folder, some in images.items()}
    print("Weights from all sets:", fitted(sets).round(2).tolist())
    for mirror in MIRRORS:
        results = {}
        for folder in UNSEEN[:-1]:
            peers.WEIGHTS[:] = fitted({other: rows for other, rows in sets.items() if other != folder})
            results[folder.name] = scored([x for x in images[folder] if x.mirror == mirror], model)
        print(f"Mirrored along the axes {mirror}:" if mirror else "As they are:")
        print_scores(results)


if __name__ == "__main__":
    main()
