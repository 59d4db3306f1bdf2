"""The survey's open questions, asked again where images would be pooled or counted on a mere guess."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from wormsight.errors import Option, WormsightError
from wormsight.experiment.groups import Group
from wormsight.experiment.tables_in import Tables
from wormsight.images.survey.questions import DividingWord, dividing_words

NAMES = "names"  # to ignore, as one would a column
_AGAIN = "segment again with"
_MOST_PAIRS, _FEWEST_WORMS = 40, 10
_NEARER = 4  # times, than the worms of another group's image
_APART = 0.3  # body lengths; below it, all groups' worms were laid in one place
_BEYOND_CHANCE = 4.5  # binomial SDs
_ENDS = ["head_x_px", "head_y_px", "tail_x_px", "tail_y_px"]


def require_explained_words(
    tables: Tables, images: pd.DataFrame, groups: Sequence[Group], has_plates: bool
) -> None:
    """A word of the names is like an unknown column of the layout, whose plates are `laid_out`."""
    images = images[images["distinct"]].set_index("image")
    images["well"] = [tables.places[name].well for name in images.index]
    for word in _open_words(tables, images, groups, has_plates):
        raise WormsightError(
            tables.naming(word.lacking).about_word(word).worded(_AGAIN),
            "\nIf it is a condition, a time to compare or a replicate, give the layout a column for it. "
            "To pool over it, give ", Option("ignore", NAMES), ".",
        )  # fmt: skip


def _open_words(
    tables: Tables, images: pd.DataFrame, groups: Sequence[Group], has_plates: bool
) -> Iterator[DividingWord]:
    def dividing(images: pd.DataFrame, *keys: str) -> list[DividingWord]:
        names, sets = images.index.to_numpy(), images.groupby(list(keys)).indices.values()
        return dividing_words(tables.places, (names[rows].tolist() for rows in sets))

    in_wells, group_of = images[images["well"] != ""], images["group"].to_dict()
    for word in dividing(in_wells, "folder", "group", "replicate", "laid_out", "well"):
        if len({tables.places[own[0]].well for own in word.sets}) > 1:
            yield word

    # Like a plate, it sets some controls and treated wells apart from the rest. A strain's name may too.
    labels = [re.findall(r"[^\s,;:_/+]+", group.label) for group in groups]
    factors = [{index for index, own in enumerate(labels) if part in own} for part in labels[0]]
    for _, block in images.groupby(["folder", "replicate", "plate"]) if has_plates else ():
        present = set(block["group"])
        within_wells = {word.word for word in dividing(block[block["well"] != ""], "well")}
        for word in dividing_words(tables.places, [block.index.tolist()]):
            held = {group_of[name] for name in word.sets[0]}
            is_a_factor = held != present and any(held == factor & present for factor in factors)
            has_repeats = bool(tables.places[word.lacking].well) or len(word.sets[0]) > len(held)
            if held > {0} and has_repeats and not is_a_factor and word.word not in within_wells:
                yield word


def require_other_worms(tables: Tables, images: pd.DataFrame, worms: pd.DataFrame, unit: list[str]) -> None:
    """The frames of one movie must not count as several units. The columns `unit` tell those apart."""
    images = images[images["distinct"] & (images["worms"] > 0)].sort_values(["group", "well"], kind="stable")
    if images["group"].nunique() < 2:
        return
    images = images.assign(unit=images.groupby(unit).ngroup())
    for image, other, sign in _movies(images, worms, tables.channels):
        naming = tables.naming(image)
        if not re.search(r"(?i){(site|name)}", naming.pattern or ""):
            raise WormsightError(
                naming.about_frames(image, other, sign).worded(_AGAIN),
                "\nInstead, the layout may give each movie a well of its own, or you may choose the ",
                Option("unit"), ".",
            )  # fmt: skip


def _movies(
    images: pd.DataFrame, worms: pd.DataFrame, channels: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """Two frames, and what gives them away."""
    for _, rows in images[images["series"] != ""].groupby(["folder", "series"]):
        # A background that several groups share is the microscope's.
        if rows["group"].nunique() == 1 and len(frames := rows.drop_duplicates("unit")["image"]) > 1:
            yield frames.iloc[0], frames.iloc[1], "have the same background"

    # Each trio is an image, the next of its group, and one of another group.
    names, groups, units = (images[column].to_numpy() for column in ("image", "group", "unit"))
    rng = np.random.default_rng(0)
    firsts = rng.permutation(np.flatnonzero((np.diff(groups) == 0) & (np.diff(units) != 0)))[:_MOST_PAIRS]
    trios = [(names[n], names[n + 1], rng.choice(names[groups != groups[n]])) for n in np.sort(firsts)]
    worms = worms[worms["image"].isin(np.ravel(trios))]

    def points(values: pd.DataFrame) -> list[list[np.ndarray]]:
        own = {name: rows.to_numpy() for name, rows in values.dropna().groupby(worms["image"])}
        return [[own[name] for name in trio] for trio in trios if own.keys() >= set(trio)]

    if {*_ENDS, "length_px"} <= set(worms) and _stay_in_place(
        points(worms[_ENDS]), worms["length_px"].median()
    ):
        yield *trios[0][:2], "have their worms in nearly the same places"
    traits = worms.filter(
        ["length_px", "area_px", *(f"{channel}_mean_corrected" for channel in channels)]
    ).dropna(axis=1, how="all")
    traits = traits[worms["included"]]
    scatter = (traits - traits.groupby(worms["image"]).transform("mean")).std()
    if (scatter > 0).any() and _recur(points(traits.loc[:, scatter > 0] / scatter[scatter > 0])):
        yield *trios[0][:2], "have worms of the very same sizes"


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm(first[:, None] - second, axis=2)


def _stay_in_place(trios: list[list[np.ndarray]], length: float) -> bool:
    """Whether about as many worms lie in the next image, and far nearer than another group's worms do."""
    trios = [trio for trio in trios if 2 * abs(len(trio[0]) - len(trio[1])) < len(trio[0])]
    if sum(len(trio[0]) for trio in trios) < _FEWEST_WORMS:
        return False
    middles = [[(ends[:, :2] + ends[:, 2:]) / 2 for ends in trio] for trio in trios]
    own, foreign = (
        np.median(np.concatenate([_distances(trio[n], trio[1]).min(axis=1) for trio in middles]))
        for n in (0, 2)
    )
    return bool(own < length and foreign > max(_NEARER * own, _APART * length))


def _recur(trios: list[list[np.ndarray]]) -> bool:
    """Whether a worm's likest is in the next image, rather than its own, more often than chance has it.

    Worms that recur in other groups too were drawn or copied, as in a test.
    """
    excess, variance = np.zeros(2), 0.0
    for own, following, foreign in (trio for trio in trios if len(trio[0]) > 1):
        within = np.sort(_distances(own, own), axis=1)[:, 1]
        gain = own.std(axis=0) / np.maximum(foreign.std(axis=0), 1e-9)  # takes out the other group's effect
        for n, other in enumerate((following, (foreign - foreign.mean(axis=0)) * gain + own.mean(axis=0))):
            chance = len(other) / (len(other) + len(own) - 1)
            excess[n] += (_distances(own, other).min(axis=1) < within).sum() - chance * len(own)
        variance += len(own) / 4
    return bool(excess[0] > _BEYOND_CHANCE * np.sqrt(variance) and excess[1] < excess[0] / 2)
