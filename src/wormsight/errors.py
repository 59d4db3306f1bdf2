"""What users are told: the one exception that they are meant to see, and texts that name options."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Option:
    """An option, by its name on the command line, and perhaps the value that would mend a fault."""

    name: str  # as "pixel-size"
    value: str | None = None

    def __str__(self) -> str:
        return f"--{self.name}" + ("" if self.value is None else f" {shlex.quote(self.value)}")


class Message(str):
    """Text in the command line's words, whose options another interface can word in its own way.

    `Message("Give ", Option("pixel-size"), ".")` reads "Give --pixel-size." A message may be a part of
    another. In an f-string or a join it becomes plain text.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(
            inner for part in parts for inner in (part.parts if isinstance(part, Message) else [part])
        )
        return message

    @classmethod
    def joined(cls, separator: str, texts: Iterable[str | Option]) -> Self:
        return cls(*[part for text in texts for part in (separator, text)][1:])

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)]

    def worded(self, word: Callable[[Option], str]) -> str:
        return "".join(word(part) if isinstance(part, Option) else part for part in self.parts)


class WormsightError(Exception):
    """Bad input or a request that cannot be met. The message names the cause in plain words.

    It is made of parts like a `Message`. Pass on `message` rather than `str(error)`, which loses the options.
    """

    @property
    def message(self) -> Message:
        return Message(*self.args)

    @property
    def options(self) -> list[Option]:
        return self.message.options

    def __str__(self) -> str:
        return str(self.message)
