"""Review by worm. Its logic needs no window."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from editing.scene import LEFT, LONE, RIGHT, SHAPE, SMALL, picture
from hypothesis import given
from hypothesis import strategies as st
from qtpy.QtCore import QPoint, QRect, Qt
from qtpy.QtWidgets import QApplication

from wormsight.app.control.display import Adjustment, DisplayRange
from wormsight.app.control.gallery import Category, Gallery
from wormsight.app.control.gallery_edits import GalleryEdits
from wormsight.app.control.project import Project
from wormsight.app.control.queue import CorrectionCount
from wormsight.app.control.selection import Selection
from wormsight.app.control.thumbnails import HEIGHT, WIDTH, thumbnail
from wormsight.editing import verdicts
from wormsight.editing.editor import Editor
from wormsight.editing.records import put
from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.images.read import read_field
from wormsight.results.doubt import is_doubtful
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.segment.flags import flagged
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.settings import Limits
from wormsight.worm import Flag, Worm

AT_EDGE = Worm.from_clicks([(300, 260), (400, 280), (500, 305)], 14, SHAPE)
BLOB = Worm(Mask(200, 50, np.ones((30, 30), bool)), flags=frozenset({Flag.TANGLE}))
NAMES = "N2/a.tif", "N2/b.tif", "dpy/c.tif"


def found(worm, number, confidence, **more):
    return replace(worm, origin="model", clicks=(), number=number, confidence=confidence, **more)


@pytest.fixture
def results(tmp_path):
    """In each image: two worms that count, a probable piece, a rejected worm, and one at the edge."""
    folder, digest = ResultsFolder.create(tmp_path / "results"), ModelFile.read(SHIPPED_MODEL).digest
    for place, name in enumerate(NAMES):
        path = tmp_path / "images" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(path, picture(place))
        tifffile.imwrite(stain := path.with_suffix(".gfp.tif"), picture(place) * (3 - place))
        source = FieldSource(name, (ChannelSource("bright", path), ChannelSource("gfp", stain)), 2.0)
        worms = [
            found(LEFT, 1, 0.99 - place / 100),
            found(LONE, 2, 0.6 + place / 20),
            found(RIGHT, 3, 0.25 + place / 100, flags=frozenset({Flag.FRAGMENT})),
            found(SMALL, 4, 0.4 - place * 0.18, rejected=True),
            found(AT_EDGE, 5, 0.3),
        ]
        record = Record(source, SHAPE, tuple(flagged(worms, SHAPE, Limits())), model=digest)
        folder.save(record, read_field(source))
    return folder.path


@pytest.fixture
def gallery(results):
    gallery = Gallery(Project.reopen(results))
    gallery.take(gallery.read())
    yield gallery
    gallery.project.close()


def edits(gallery):
    return GalleryEdits(gallery, Editor(gallery.project.folder, NAMES[0]))


def test_the_least_probable_come_first_and_only_what_matters_is_doubted(gallery):
    assert gallery.selection.items == [*((name, 2) for name in NAMES), *((name, 1) for name in NAMES[::-1])]
    assert [worm.number for worm in gallery.images[NAMES[0]].worms.values() if is_doubtful(worm)] == [2, 3, 4]
    gallery.arrange(Category.MISSED)
    assert gallery.selection.items == [(NAMES[0], 4), *((name, 3) for name in NAMES[::-1]), (NAMES[1], 4)]
    assert dict(gallery.counts) == {Category.INCLUDED: 6, Category.MISSED: 5, Category.ALL: 12}


def test_a_selection_across_images_is_one_step_and_keeps_its_place(gallery):
    order, rule, folder = list(gallery.selection.items), edits(gallery), gallery.project.folder
    gallery.selection.move(2, extend=True)
    rule.toggle()
    assert [summary.included for summary in folder.index().values()] == [1, 1, 1]
    assert gallery.selection.items == order and gallery.counts[Category.INCLUDED] == 3
    rule.toggle()
    assert gallery.counts[Category.INCLUDED] == 6
    rule.undo()
    rule.undo()
    assert not any(summary.edited for summary in folder.index().values())
    assert gallery.selection.items == order


def test_worms_that_were_found_anew_are_not_ruled_on_unseen(gallery):
    folder, rule = gallery.project.folder, edits(gallery)
    folder.save(replace(folder.read(NAMES[0]), model="another"))
    with pytest.raises(WormsightError, match="found anew"):
        rule.toggle()
    assert folder.summary(NAMES[0]).included == 2


def test_neither_a_second_outline_of_a_worm_nor_a_shapeless_object_can_be_accepted(gallery):
    record = gallery.project.folder.read(NAMES[0])
    record = replace(
        record, worms=(*record.worms, found(LONE, 6, 0.3, rejected=True), replace(BLOB, number=7))
    )
    for number, cause in ((6, "counts already"), (7, "no outline of one worm")):
        with pytest.raises(WormsightError, match=cause):
            verdicts.restore(record, number)
    gallery.arrange(Category.MISSED)
    with pytest.raises(WormsightError, match="left out already"):
        edits(gallery).toggle()


def test_teaching_is_offered_for_wrong_outlines_and_not_for_dead_worms(gallery):
    gallery.arrange(Category.ALL)
    gallery.selection.choose_all()
    for reason, is_offered in (("dead", False), ("bad outline", True)):
        edits(gallery).exclude(reason)
        assert CorrectionCount(gallery.project).are_many(gallery.project.folder.index()) == is_offered


@given(st.floats(0, 360), st.sampled_from([0.3, 1, 4]))
def test_a_thumbnail_shows_the_whole_worm_head_left_under_its_outline(degrees, size):
    along = 90 * size * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    shape = (int(200 * size),) * 2
    worm = Worm.from_clicks([100 * size + along, 100 * size - along], 12 * size, shape)
    made = thumbnail(Field({"a": worm.mask.full(shape) * np.uint8(200)}), worm, [])
    (y, x), outline = np.nonzero(made.pixels > 100), np.concatenate(made.outline)
    assert made.head[0] < WIDTH / 5 and ((outline > 0) & (outline < (WIDTH, HEIGHT))).all()
    assert (x.mean(), y.mean()) == pytest.approx((outline.min(0) + outline.max(0)) / 2, abs=9)


@given(st.lists(st.tuples(st.integers(-9, 9), st.booleans())), st.sets(st.integers(0, 9)))
def test_the_selection_holds_only_what_is_listed(moves, left):
    selection = Selection()
    selection.restart(range(10))
    for step, extend in moves:
        selection.move(step, extend)
        assert selection.current in selection.chosen
    selection.follow(sorted(left))
    assert selection.chosen <= left and bool(selection.chosen) == bool(left)


def test_the_inside_of_dark_worms_is_lifted_and_white_stays_above_black():
    raft = np.full((100, 100), 200, np.uint8)
    raft[:30] = np.linspace(10, 50, 100)
    own = DisplayRange.suiting(raft)
    assert np.median(own.greys(raft[:30])) > 70
    crossed = Adjustment(black=900).over(own)
    assert crossed.white > crossed.black == 900


def test_reviewing_worm_by_worm_with_mouse_and_keys(user, results):
    user.drop(results)
    user.move(LONE.midline[50])
    x, y = map(int, user.main.status.pixel.text().partition(":")[0].replace(",", "").split()[1::2])
    assert f"gfp {user.current.editor.field.channels['gfp'][y, x]}" in user.main.status.pixel.text()
    layer, bar = user.main.canvas.layers["bright"], user.main.contrast.sliders["gamma"]
    gamma = layer.gamma
    user.drag([bar, bar.mapTo(user.window, QPoint(bar.width() - 8, 9))])
    assert user.app.project.preferences.contrasts["bright"].gamma == layer.gamma < gamma / 2

    user.app.act(user.current.editor.apply, put, BLOB)
    assert "No count for this image" in user.texts() and "model has failed" in user.texts()
    assert user.app.queue.state(user.current.editor.name) == "no count"
    user.press("Ctrl+Z", "V")
    user.wait()
    gallery, page = user.step.gallery, user.step.page
    keys = list(gallery.selection.items)
    assert page.words.caption(keys[0]) == ("N2/a \u00b7 2", "60%")
    user.click("Hide conditions")
    assert "N2" not in page.words.caption(keys[0])[0]
    user.press("C")
    user.wait(lambda: all(page.pictures.of(key) for key in keys))
    assert {(made.channel, made.contrast) for made in map(page.pictures.of, keys)} == {
        ("gfp", page.pictures.of(keys[0]).contrast)
    }

    user.press("Right", "Shift+Right", "X", "1", "Tab", "R")
    user.click("Included")
    assert len(gallery.selection.items) == 5

    def tile(place):
        return page.grid.viewport().mapTo(user.window, page.grid.box(place).center())

    user.click(tile(1))
    user.click(tile(3), held=Qt.KeyboardModifier.ControlModifier)
    user.press("Del")
    assert gallery.counts[Category.INCLUDED] == 3
    user.press("Ctrl+Z", "T")
    user.wait()
    column = [order for order, _ in page.table.cells.headings].index("length_um")
    header = page.table.horizontalHeader()
    page.table.scrollTo(page.table.cells.index(0, column))
    user.click(header.mapTo(user.window, QPoint(header.sectionViewportPosition(column) + 20, 8)))
    assert gallery.selection.items[0] == (NAMES[0], 4)
    user.click(user.cell(page.table, 1, column))
    user.press("Return")
    assert (user.current.editor.name, user.current.selected) == gallery.selection.items[1]
    user.press("V")
    user.wait()
    assert user.step.gallery.selection.cursor == 1
    user.app.close()
    with (results / "worms.csv").open(encoding="utf-8") as file:
        rows = {(row["image"], int(row["worm"])): row for row in csv.DictReader(file)}
    assert [key for key, row in rows.items() if row["exclusion"] == "dead"] == keys[1:3]
    assert rows[NAMES[0], 4]["included"] == "true"


@pytest.mark.parametrize("view", ["grid", "table"])
def test_redrawing_only_what_changed_leaves_nothing_stale(user, results, view):
    user.window.resize(1366, 420)
    user.drop(results)
    user.press("V", "Tab", "Tab", "+", "+", *["T"] * (view == "table"))
    viewport = getattr(user.step.page, view).viewport()

    def on_screen():
        user.wait()
        QApplication.sync()
        box = QRect(viewport.mapTo(user.window, QPoint()), viewport.size())
        return user.window.screen().grabWindow(user.window.winId()).copy(box).toImage()

    for key in ("Right", "Shift+Right", "X", "End", "F", "C", "O", "Ctrl+Z", "Up", "Home", "Tab"):
        user.press(key)
        shown = on_screen()
        viewport.repaint()
        assert shown == on_screen(), key
