"""Questions on images that would be pooled, or counted as independent, on no more than a guess."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from wormsight.errors import Option, WormsightError
from wormsight.images.survey.places import telling_words
from wormsight.wording import listed

NAMES = "names"  # to ignore, as one would a column
_MOST_PAIRS, _FEWEST_WORMS = 40, 10
_NEARER = 4  # times, than the worms of another group's image
_APART = 0.3  # body lengths; below it, all groups' worms were laid in one place


def require_explained_names(images: pd.DataFrame) -> None:
    """A word that divides several wells is like a layout's column that does. `plate` is the layout's."""
    keys = ["folder", "group", "replicate", "plate", "well"]
    images = images[images["distinct"] & (images["well"] != "")]
    dividing: dict[str, dict[str, list[str]]] = {}
    for _, rows in images[images.duplicated(keys, keep=False)].groupby(keys, sort=False)["field"]:
        words = dict(zip(images["image"][rows.index], map(telling_words, rows), strict=True))
        for word, count in Counter(word for own in words.values() for word in own).items():
            if count < len(words):
                example = [next(name for name in words if (word in words[name]) == has) for has in (1, 0)]
                dividing.setdefault(word, {})[images["well"][rows.index[0]]] = example
    if recurring := sorted(word for word, wells in dividing.items() if len(wells) > 1):
        shown = listed(next(iter(dividing[recurring[0]].values())))
        raise WormsightError(
            f"The names of one well's images differ in {listed(recurring, 4)}, as in {shown}, and the "
            "layout does not say what that means. If these are conditions or times to compare, give it a "
            "column for them; if they are repeats, call that column replicate. If they are the "
            "same worms again, segment with {time} in a ", Option("pattern"),
            ". If they are only further plates or sites, give ", Option("ignore", NAMES), ".",
        )  # fmt: skip


def require_other_worms(images: pd.DataFrame, worms: pd.DataFrame, unit_keys: list[str]) -> None:
    """In a movie, worms lie far nearer to those of the next frame than another group's worms do."""
    images = images[images["distinct"] & (images["worms"] > 0)].sort_values(["group", "well"], kind="stable")
    if "head_x_px" not in worms or images["group"].nunique() < 2:
        return
    names, groups = images["image"].to_numpy(), images["group"].to_numpy()
    units = images.groupby(unit_keys).ngroup().to_numpy()
    firsts = np.flatnonzero((np.diff(groups) == 0) & (np.diff(units) != 0))
    rng = np.random.default_rng(0)
    firsts = np.sort(rng.permutation(firsts)[:_MOST_PAIRS])
    trios = [(names[n], names[n + 1], rng.choice(names[groups != groups[n]])) for n in firsts]
    worms = worms[worms["image"].isin(np.ravel(trios))].dropna(subset="head_x_px")
    middles = {
        name: (rows[["head_x_px", "head_y_px"]].to_numpy() + rows[["tail_x_px", "tail_y_px"]].to_numpy()) / 2
        for name, rows in worms.groupby("image")
    }
    trios = [trio for trio in trios if middles.keys() >= set(trio)]
    if sum(len(middles[first]) for first, _, _ in trios) < _FEWEST_WORMS:
        return
    own, foreign = (
        np.median(np.concatenate([KDTree(middles[trio[1]]).query(middles[trio[n]])[0] for trio in trios]))
        for n in (0, 2)
    )
    if foreign > max(_NEARER * own, _APART * worms["length_px"].median()):
        raise WormsightError(
            f"Images such as {listed(trios[0][:2])} have their worms in nearly the same places, like the "
            "frames of a movie. If they are, segment with {time} in a ", Option("pattern"),
            ", so that they count once. If they show other worms, choose the ", Option("unit"), " yourself.",
        )  # fmt: skip
