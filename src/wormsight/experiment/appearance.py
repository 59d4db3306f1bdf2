"""A person's choice of the groups' order, labels and colours. It changes no number."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matplotlib.colors import is_color_like, to_hex

from wormsight.errors import WormsightError
from wormsight.experiment.groups import groups_named
from wormsight.experiment.study import Study


def with_appearance(
    study: Study, order: Sequence[str] = (), labels: Mapping[str, str] = {}, colours: Mapping[str, str] = {}
) -> Study:
    """A condition's name stands for all of its doses. Of those not in `order`, only the control leads."""
    groups = list(study.groups)
    for name, label in labels.items():
        named = groups_named(study.groups, name)
        for index in named:
            rest = groups[index].label.replace(name, "", 1).strip(", ") if named[1:] else ""
            groups[index] = replace(groups[index], title=", ".join(filter(None, [label.strip(), rest])))
    for name, colour in colours.items():
        if not is_color_like(colour := colour.strip().casefold()):
            raise WormsightError(
                f"{colour!r} is no colour. Write a name such as green, or a code such as #0072B2."
            )
        for index in groups_named(study.groups, name):
            groups[index] = replace(groups[index], colour=to_hex(colour))
    chosen = [
        index for text in ([order] if isinstance(order, str) else order) for index in _listed(study, text)
    ]
    indices = dict.fromkeys([*([] if 0 in chosen else [0]), *chosen, *range(len(groups))])
    return replace(study, groups=groups, order=tuple(indices))


def _listed(study: Study, text: str) -> list[int]:
    """One name, which may hold a comma, or several with commas between them."""
    try:
        return groups_named(study.groups, text)
    except WormsightError:
        return [
            index for name in text.split(",") if name.strip() for index in groups_named(study.groups, name)
        ]
