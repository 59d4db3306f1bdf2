"""`--pattern`: the user's word on what each part of the paths means."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property

from wormsight.errors import Option, WormsightError
from wormsight.images.formats import SUFFIXES
from wormsight.images.survey.parts import USER, WORD, Name, Part, blanked, stem_of

ROLES = ("plate", "well", "site", "channel", "z", "time", "name")
_ANY, _NUMBER = "[^/]+?", r"\d+(?!\d)|[^/]+?"
_TEXTS = {
    "*": "[^/]*",
    "well": r"r\d\dc\d\d|[a-z]{1,2}[-_ ]{0,3}\d{1,3}(?!\d)",
    "row": r"[a-z]|\d\d?",
    "column": r"\d\d?",
    **dict.fromkeys(("site", "z", "time"), _NUMBER),
    **dict.fromkeys(("plate", "channel", "name"), _ANY),
}
_PLACEHOLDER = re.compile(r"\*+|\{([^{}]*)\}")
_DUPLICATED = re.compile(r"(?i)( - copy| copy( \d+)?| ?\(\d+\)|_thumb)+$")  # what marks a copy has no role
_NOT_WITHIN_A_RUN = r"(?-i:(?<!\d)(?![a-z])|(?<![^\W\d_])(?!\d)|(?<![^\W_]))"


@dataclass(frozen=True)
class Pattern:
    """It must fit the end of a path, whatever its case and suffix. A bar parts alternatives."""

    text: str

    def __post_init__(self) -> None:
        for alternative in self._alternatives:
            roles = set(_compiled(alternative)[1])
            unknown = roles - _TEXTS.keys() or re.search("[{}]", _PLACEHOLDER.sub("", alternative))
            if unknown or not alternative or ("row" in roles) != ("column" in roles):
                known = ", ".join(f"{{{role}}}" for role in ROLES)
                raise WormsightError(
                    Option("pattern", self.text),
                    f" cannot be read. It may hold {known}, {{row}} with {{column}}, and * for any text.",
                )

    @property
    def _alternatives(self) -> list[str]:
        return [text.strip().replace("\\", "/").removeprefix("**/") for text in self.text.split("|")]

    def name(self, path: str, whole_path: str) -> Name | None:
        """None if it does not fit. It may reach into the folders above the input."""
        for alternative in self._alternatives:
            if stem_of(alternative) == "{name}":
                return Name.of(path, [Part("name", path, 0, len(stem_of(path)), USER)])
            longer = max(path, "/".join(whole_path.split("/")[-1 - alternative.count("/") :]), key=len)
            if (parts := _parts(alternative, longer)) is not None:
                return Name.of(longer, [part for part in parts if part.role != "*"])
        return None


@cache
def _compiled(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    if pattern.lower().endswith((*SUFFIXES, ".*")):
        pattern = stem_of(pattern.removesuffix(".*") + ".tif" * pattern.endswith(".*"))
    regex, roles, end = "(?:^|/)", list[str](), 0
    for found in _PLACEHOLDER.finditer(pattern):
        between = re.escape(pattern[end : found.start()]) or _NOT_WITHIN_A_RUN * bool(roles)
        roles.append("*" if found[1] is None else found[1].strip().lower())
        regex, end = f"{regex}{between}({_TEXTS.get(roles[-1], '')})", found.end()
    return re.compile(f"{regex}{re.escape(pattern[end:])}$", re.IGNORECASE), roles


def _parts(pattern: str, path: str) -> list[Part] | None:
    regex, roles = _compiled(pattern)
    found = regex.search(_DUPLICATED.sub("", stem_of(path))) or regex.search(stem_of(path))
    return found and [Part(role, found[n], *found.span(n), USER) for n, role in enumerate(roles, start=1)]


def plainest(names: Iterable[Name]) -> Name:
    """The one whose pattern will fit the most others, since a star may stand for several words."""
    return min(names, key=lambda name: len(WORD.findall(name.text)))


@dataclass(frozen=True)
class Draft:
    """A pattern in the making: one file's path, cut into what stays and what varies among its like."""

    texts: tuple[str, ...]  # before, between and after the parts
    roles: tuple[str, ...]  # "*" for a part without a role
    paths: tuple[str, ...]  # of all files; those that it does not fit are read as if there were none

    @classmethod
    def of(cls, name: Name, parts: Iterable[Part], alike: Iterable[str], paths: Iterable[str]) -> Draft:
        """`parts` have their roles, as has what is certain. Other words stay if all `alike` have them."""
        parts = list(parts)
        taken = {part.role for part in parts} & {"well", "channel"}
        for part in name.having("row", "column", *ROLES):
            if part.is_certain and part.role not in taken and not any(map(part.overlaps, parts)):
                parts.append(part)
        odd = (a != b or a in "{}*|" for a, b in zip(name.path, name.text, strict=False))
        rest = blanked("".join("x" if next(odd) else letter for letter in name.text), parts)
        parts += [Part("*", name.path[slice(*w.span())], *w.span()) for w in WORD.finditer(rest)]

        def cut(parts: list[Part]) -> Draft:
            ends = [0, *(at for part in parts for at in (part.start, part.end)), len(name.path)]
            texts = (name.path[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
            return cls(tuple(texts), tuple(part.role for part in parts), ())

        parts.sort(key=lambda part: part.start)
        alike = [path for path in alike if cut(parts).fits(path)]
        for part in [p for p in parts if p.role == "*" and not re.search("[{}*|]", p.value)]:
            fewer = [other for other in parts if other is not part]
            if all(map(cut(fewer).fits, alike)):
                parts = fewer
        return replace(cut(parts), paths=tuple(paths))

    @property
    def _text(self) -> str:
        marks = (role if role == "*" else f"{{{role}}}" for role in self.roles)
        return "".join(text + mark for text, mark in zip(self.texts, [*marks, ""], strict=True))

    def fits(self, path: str) -> bool:
        return _parts(self._text, path) is not None

    @property
    def pattern(self) -> str:
        text = re.sub(r"^([^{/]*/)+", "", self._text)
        return text if all(_parts(text, path) is not None for path in self.paths) else f"{text}|*"

    @property
    def example(self) -> str:
        return next((path for path in self.paths if self.fits(path)), "")

    @cached_property
    def values(self) -> list[list[str]]:
        """What stands in each part's place, without repeats."""
        rows = filter(None, (_parts(self._text, path) for path in self.paths))
        return [list(dict.fromkeys(part.value for part in column)) for column in zip(*rows, strict=True)]

    def with_role(self, index: int, role: str) -> Draft:
        """A field has one well and a file one channel, so the part that had such a role loses it."""
        taken = {"well": ("well", "row", "column"), "channel": ("channel",)}.get(role, ())
        roles = ["*" if own in taken else own for own in self.roles]
        if roles[index] in ("row", "column"):
            roles = ["*" if own in ("row", "column") else own for own in roles]
        roles[index] = role
        return replace(self, roles=tuple(roles))
