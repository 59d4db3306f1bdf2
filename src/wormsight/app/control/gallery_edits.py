"""A reviewer's decisions on the worms that are selected in the gallery, each one step of the history."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce

from wormsight.app.control.gallery import Gallery
from wormsight.editing import verdicts
from wormsight.editing.editor import Editor
from wormsight.errors import WormsightError
from wormsight.results.record import Record
from wormsight.wording import counted

MOST_AT_ONCE = 500
WormEdit = Callable[[Record, int], Record]


class GalleryEdits:
    """Each method returns what to tell the reviewer."""

    def __init__(self, gallery: Gallery, editor: Editor) -> None:
        self._gallery, self._editor = gallery, editor

    def exclude(self, reason: str = verdicts.REASONS[0]) -> str:
        gallery = self._gallery
        if any(gallery.worm(key).rejected for key in gallery.selection.chosen):
            # Excluding would make it a real worm, which is counted and taught.
            raise WormsightError("What is not taken for a worm is left out already. R includes it.")
        chosen = self._apply(lambda record, number: verdicts.exclude(record, number, reason))
        return f"{chosen} excluded: {reason}."

    def toggle(self) -> str:
        """Exclude them or, if a person has excluded them all, bring them back."""
        gallery = self._gallery
        is_back = all(gallery.worm(key).excluded for key in gallery.selection.chosen)
        return self.include() if is_back else self.exclude()

    def include(self) -> str:
        chosen, gallery = self._apply(verdicts.restore), self._gallery
        if held := sum(not gallery.worm(key).included for key in gallery.selection.chosen):
            return f"{counted(held, 'worm')} still left out, by a flag. Include again to overrule it."
        return f"{chosen} included."

    def delete(self) -> str:
        return f"{self._apply(verdicts.delete)} deleted."

    def flip(self) -> str:
        return f"The head is flipped on {self._apply(verdicts.flip)}."

    def undo(self) -> str:
        return "" if self._followed(self._editor.history.undo()) else "There is nothing to undo."

    def redo(self) -> str:
        return "" if self._followed(self._editor.history.redo()) else "There is nothing to redo."

    def _followed(self, is_done: bool) -> bool:
        self._gallery.take(self._gallery.read())
        return is_done

    def _apply(self, verdict: WormEdit) -> str:
        gallery, numbers = self._gallery, defaultdict(list)
        chosen = sorted(gallery.selection.chosen)
        if not chosen:
            raise WormsightError("Select a worm first.")
        if len(chosen) > MOST_AT_ONCE:
            raise WormsightError(
                f"At most {MOST_AT_ONCE} worms can be changed at once. For more, set limits in Settings."
            )
        for name, number in chosen:
            numbers[name].append(number)
        try:
            self._editor.apply_across(
                {name: partial(reduce, verdict, own) for name, own in numbers.items()},
                seen={name: gallery.images[name].summary for name in numbers},
            )
        finally:
            gallery.take(gallery.read())
        return counted(len(chosen), "worm")
