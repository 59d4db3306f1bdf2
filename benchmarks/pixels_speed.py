"""Entropy beside scikit-image's, and building a tree beside scikit-learn's, in CPU seconds on one core."""

import argparse
import time

import numpy as np
import tifffile
from common import DATA
from skimage.filters import rank
from sklearn.tree import DecisionTreeClassifier

from wormsight.pixels.attributes import Attributes
from wormsight.pixels.bank import FAMILIES, SUBSETS, FilterBank
from wormsight.pixels.filters.entropy import CEILINGS
from wormsight.pixels.j48.learn import J48
from wormsight.pixels.prepare import Levels, prepared, stretched

SHAPE, BANK = (520, 694), SUBSETS[1]


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def our_planes(image, bank=BANK):
    return [plane for _, plane in Attributes(image).planes(bank)][1:]


def their_planes(image):
    values, planes = stretched(image), []
    for radius in (1, 2, 4, 8, 16):
        y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
        planes += [
            rank.entropy(values, x**2 + y**2 <= radius**2 + radius, mask=values < top) for top in CEILINGS
        ]
    return planes


def first_image(folder):
    raw = tifffile.imread(min((DATA / folder).glob("*.tif")))
    return prepared(raw, SHAPE, Levels.suiting([raw]))


def compare_trees(label, rows, is_worm):
    J48().learn(rows[:2000], is_worm[:2000], BANK.names)
    ours, tree = timed(J48().learn, rows, is_worm, BANK.names)
    theirs, peer = timed(DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2).fit, rows, is_worm)
    print(
        f"tree, {len(rows)} x {rows.shape[1]}, {label}: {ours:.2f} s with pruning ({tree.leaves} leaves); "
        f"scikit-learn {theirs:.2f} s ({peer.get_n_leaves()} leaves); {theirs / ours:.1f} times as fast"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--families", action="store_true", help="also time each family at sigma 1 to 16")
    options, random = parser.parse_args(), np.random.default_rng(0)
    images = {name: first_image(f"bbbc010/train/{name}") for name in ("fluorescence", "brightfield")}
    images["noise"] = random.integers(0, 256, SHAPE, np.uint8)
    for name, image in images.items():
        ours, planes = min((timed(our_planes, image) for _ in range(5)), key=lambda run: run[0])
        theirs, expected = timed(their_planes, image)
        difference = np.abs(np.subtract(planes, expected)).max()
        print(
            f"20 entropy planes, {name}: {ours:.3f} s; scikit-image {theirs:.2f} s; "
            f"{theirs / ours:.0f} times as fast; greatest difference {difference:.0e}"
        )

    rows = Attributes(images["fluorescence"]).rows(BANK, random.choice(np.prod(SHAPE), options.rows))
    mixed = rows[:, [4, 12, 19]].sum(axis=1) + random.normal(0, 0.5, len(rows))
    compare_trees("entropy attributes, noisy classes", rows, mixed > np.median(mixed))
    rows = random.normal(size=rows.shape).astype(np.float32)
    compare_trees("normal attributes", rows, rows[:, 0] * rows[:, 1] + rows[:, 2:8].sum(axis=1) / 3 > 0)

    for family in FAMILIES if options.families else ():
        print(f"{family}: {timed(our_planes, images['fluorescence'], FilterBank((family,)))[0]:.2f} s")


if __name__ == "__main__":
    main()
