"""The middle of the gallery: which worms, their order, and their pictures or their table."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Qt
from qtpy.QtWidgets import QApplication, QHBoxLayout

from wormsight.app.control.display import DisplayRange
from wormsight.app.control.gallery import DOUBT, Category, Gallery
from wormsight.app.control.gallery_text import GalleryText
from wormsight.app.control.thumbnails import Thumbnail
from wormsight.app.view.contrast_bar import ContrastBar
from wormsight.app.view.overlay import Overlay
from wormsight.app.view.panel import Panel
from wormsight.app.view.widgets import choice, label, set_choices
from wormsight.app.view.worm_grid import WormGrid
from wormsight.app.view.worm_pictures import WormPictures
from wormsight.app.view.worm_table import WormTable

_HINTS = {
    Category.INCLUDED: "Press X on a wrong outline and Del on what is no worm, until a page has none.",
    Category.MISSED: "The model left these out. Press R on each that is one whole worm.",
    Category.ALL: "Every outline, those that are left out too.",
}


class GalleryPage(Panel):
    def __init__(self, overlay: Overlay, gallery: Gallery, open_worm: Callable[[], None]) -> None:
        super().__init__(overlay.app)
        self._gallery, self._open_worm = gallery, open_worm
        self.words = GalleryText(gallery, self.app.queue.label)
        self.pictures = WormPictures(overlay, gallery)
        click = partial(self.app.act, self._click)
        self.grid = WormGrid(gallery, self.words, self.pictures, click)
        self.table = WormTable(gallery, self.words, click, partial(self.app.act, self._sort))
        self.contrast = ContrastBar(overlay, self._own_contrast)
        self.categories = {
            category: self.button(category, partial(self._show_category, category)) for category in Category
        }
        self.order, self.hint = choice(), label()
        self.order.setMaxVisibleItems(30)
        self.order.activated.connect(lambda: self.app.act(self._sort, self.order.currentData()))
        self.reverse = self.button("Reverse", lambda: self._sort(gallery.order))
        self.as_table = self.button("Table", self.reveal, "T")
        for button in (*self.categories.values(), self.as_table):
            button.setCheckable(True)
        self._lay_out()
        self._bind_keys()
        self._headed_by: tuple[object, ...] = ()

    @property
    def view(self) -> WormGrid | WormTable:
        return self.table if self.as_table.isChecked() else self.grid

    def refresh(self) -> None:
        gallery = self._gallery
        self.contrast.refresh()
        channels = self.contrast.channel
        self.pictures.channel = channels.currentText() if channels.currentIndex() > 0 else ""
        for category, button in self.categories.items():
            button.setText(f"{category}  {gallery.counts[category]:,}")
            button.setChecked(category == gallery.category)
        self.hint.setText(_HINTS[gallery.category])
        self.grid.notice = "Reading the worms\u2026" if self.app.tasks.busy("gallery") else "There are none."
        is_blind = gallery.project.preferences.blind
        basis = gallery.category, len(gallery.measured), bool(gallery.conditions), is_blind
        if basis != self._headed_by:
            self._headed_by, headings = basis, self.words.headings()
            self.table.set_headings(headings)
            first = "Most likely a worm" if gallery.category == Category.MISSED else "Most likely wrong"
            names = {DOUBT: first} | headings | {DOUBT: first}
            set_choices(self.order, [(text, order) for order, text in names.items()])
        self.order.setCurrentIndex(self.order.findData(gallery.order))
        for view in (self.grid, self.table):
            view.setVisible(view is self.view)
        self.view.refresh()
        if self.view is self.table and gallery.selection.current:
            self.pictures.want(gallery.selection.items[gallery.selection.cursor :][:5])

    def reveal(self) -> None:
        self.refresh()
        self.column.activate()
        self.view.reveal()

    def _own_contrast(self, channel: str) -> DisplayRange | None:
        key = self._gallery.selection.current
        made = key and self.pictures.of(key)
        return made.contrast if isinstance(made, Thumbnail) and made.channel == channel else None

    def _click(self, index: int, is_double: bool) -> None:
        held, selection = QApplication.keyboardModifiers(), self._gallery.selection
        if held & Qt.KeyboardModifier.ControlModifier:
            selection.toggle(index)
        else:
            selection.go_to(index, extend=bool(held & Qt.KeyboardModifier.ShiftModifier))
            if is_double:
                self._open_worm()

    def _show_category(self, category: Category) -> None:
        self._gallery.arrange(category, DOUBT, descending=True)
        self.reveal()

    def _sort(self, order: str) -> None:
        """Again by the same, the other way round."""
        gallery = self._gallery
        gallery.arrange(None, order, not gallery.descending if order == gallery.order else order == DOUBT)
        self.reveal()

    def _move(self, worms: int, rows: int, pages: int, extend: bool) -> None:
        view = self.view
        view.turn(pages)
        self._gallery.selection.move(worms + rows * view.columns + pages * view.per_page, extend)
        view.reveal()

    def _next_category(self, step: int) -> None:
        categories = list(Category)
        self._show_category(categories[(categories.index(self._gallery.category) + step) % len(categories)])

    def _next_channel(self) -> None:
        box = self.contrast.channel
        box.setCurrentIndex((box.currentIndex() + 1) % max(box.count(), 1))

    def _bind_keys(self) -> None:
        far = 10**9
        moves = {
            "Right": (1, 0, 0), "Left": (-1, 0, 0), "Down": (0, 1, 0), "Up": (0, -1, 0),
            "PgDown": (0, 0, 1), "PgUp": (0, 0, -1), "Space": (0, 0, 1),
            "End": (far, 0, 0), "Home": (-far, 0, 0),
        }  # fmt: skip
        for key, steps in moves.items():
            self.key(key, partial(self._move, *steps, False))
            self.key(f"Shift+{key}", partial(self._move, *steps, True))
        self.key("Esc", partial(self._move, 0, 0, 0, False))
        self.key("Ctrl+A", self._gallery.selection.choose_all)
        self.key("Tab", partial(self._next_category, 1))
        self.key("Backtab", partial(self._next_category, -1))
        self.key("C", self._next_channel)

    def _lay_out(self) -> None:
        line = QHBoxLayout()
        for button in self.categories.values():
            line.addWidget(button)
        line.addStretch(1)
        line.addWidget(label("Sort by", "quiet", wrap=False))
        line.addWidget(self.order, 3)
        line.addWidget(self.reverse)
        line.addWidget(self.as_table)
        self.column.addLayout(line)
        self.column.setContentsMargins(8, 2, 0, 0)
        self.add(self.hint, self.grid, self.table, self.contrast)
        for view in (self.grid, self.table):
            self.column.setStretchFactor(view, 1)
