from dataclasses import replace

import numpy as np
import pytest
from editing.scene import LONE, SHAPE
from hypothesis import given
from hypothesis import strategies as st

from wormsight.editing import drawing, masks, verdicts
from wormsight.editing.drawing import parse_taper
from wormsight.editing.records import numbered, put, worm_at
from wormsight.errors import WormsightError
from wormsight.images.field import FieldSource
from wormsight.results.record import Record
from wormsight.segment.model import load_model
from wormsight.simulate.field import simulate_field
from wormsight.worm import Flag, Worm

BLANK = Record(FieldSource("a.tif", ()), SHAPE, (), complete=False)
FOUND = replace(
    BLANK, model="digest", complete=True, worms=(replace(LONE, origin="model", number=1, clicks=()),)
)


def test_a_drawn_worm_has_the_length_and_width_that_were_drawn():
    (worm,) = drawing.draw(BLANK, [(50, 100), (150, 100), (250, 100)], 14).worms
    assert (worm.length, worm.width) == pytest.approx((200, 14), rel=0.001)
    assert (worm.number, worm.origin, worm.flags) == (1, "drawn", {Flag.UNSURE_HEAD})


def test_the_taper_of_a_drawn_worm_follows_its_head():
    record = drawing.draw(BLANK, [(50, 100), (250, 100)], 14, taper=(1, 0.6, 0.2))
    (worm,) = verdicts.set_head(record, 1, (240, 90)).worms
    assert worm.head_is_sure
    assert worm.midline[0] == pytest.approx((250, 100))
    assert worm.mask.contains(np.array([(245, 105), (55, 105)])).tolist() == [True, False]


def test_a_found_worm_keeps_its_own_profile_and_midline_when_widened():
    before, after = FOUND.worms[0], drawing.redraw(FOUND, 1, width=20).worms[0]
    assert after.widths == pytest.approx(before.widths * 20 / 16)
    assert np.array_equal(after.midline, before.midline)
    assert after.origin == "corrected"


def test_a_new_point_goes_between_its_neighbours_or_at_the_nearer_end():
    worm = Worm.from_clicks([(50, 100), (150, 100), (250, 100)], 14, SHAPE)
    places = [drawing.with_point(worm, point).index(point) for point in [(30, 95), (200, 102), (270, 100)]]
    assert places == [0, 2, 3]


def test_one_click_gives_the_whole_worm_and_a_midline_its_width():
    field, (true, *_) = simulate_field(3, count=1, width=22)
    blank, tracer = replace(BLANK, shape=field.shape), load_model(threads=1)
    record = drawing.add_at(blank, field, tracer, tuple(true.midline[45]))
    assert record.worms[0].mask.iou(true.mask) > 0.7
    width = drawing.WidthProposer(field, tracer)(blank, true.midline[::20].tolist())
    assert width == pytest.approx(true.width, rel=0.2)
    with pytest.raises(WormsightError, match="outline already"):
        drawing.add_at(record, field, tracer, tuple(true.midline[55]))


@given(st.integers(25, 75), st.floats(-12, 12))
def test_cutting_loses_no_pixel_and_merging_mends_it(station, slant):
    x, y = LONE.midline[station]
    cut = masks.cut(FOUND, [(x - slant, y - 25), (x + slant, y + 25)])
    first, second = cut.worms
    assert first.mask.shared_area(second.mask) == 0
    assert first.mask.area + second.mask.area == LONE.mask.area
    assert masks.partner_of(cut, first) is second
    (merged,) = masks.merge(cut, 1, 2).worms
    assert merged.included and merged.mask.iou(LONE.mask) > 0.95
    assert merged.length == pytest.approx(LONE.length, rel=0.03)
    assert cut.model_worms == FOUND.worms


def test_a_small_piece_that_is_cut_off_does_not_count_as_a_worm():
    x, y = LONE.midline[80]
    assert [worm.included for worm in masks.cut(FOUND, [(x, y - 25), (x, y + 25)]).worms] == [True, False]
    assert all(worm.included for worm in masks.cut(FOUND, masks.waist_of(LONE)).worms)


def test_a_models_mark_of_the_head_follows_a_flip():
    marked = put(FOUND, replace(FOUND.worms[0], parts={"head": tuple(LONE.midline[8])}))
    assert verdicts.flip(marked, 1).worms[0].parts["head"] == pytest.approx(LONE.midline[92])
    assert verdicts.set_head(marked, 1, (40, 150)).worms[0].parts == marked.worms[0].parts


def test_only_the_piece_with_the_head_is_sure_of_it():
    cut = masks.cut(verdicts.set_head(FOUND, 1, (40, 150)), masks.waist_of(LONE))
    assert {worm.mask.left < 50: worm.head_is_sure for worm in cut.worms} == {True: True, False: False}


def test_merging_bridges_a_gap_between_ends_but_not_a_wide_one():
    def pieces(gap):
        return drawing.draw(drawing.draw(BLANK, [(20, 50), (120, 50)], 12), [(120 + gap, 50), (330, 50)], 12)

    assert masks.merge(pieces(15), 1, 2).worms[0].length == pytest.approx(310, rel=0.03)
    with pytest.raises(WormsightError, match="too far apart"):
        masks.merge(pieces(100), 1, 2)


def test_half_a_worm_that_was_split_lengthwise_is_offered_its_other_half_and_no_good_worm():
    record = drawing.draw(BLANK, [(20, 50), (240, 50)], 16, (0.6, 1, 1, 1, 0.6))
    record = drawing.draw(record, [(260, 50), (480, 50)], 15)  # beyond a gap, end to end
    record = drawing.draw(record, [(20, 66), (240, 66)], 15)  # alongside
    record = masks.cut(record, [(10, 50), (250, 50)])
    one, beyond, beside, other = record.worms
    assert (masks.partner_of(record, one), masks.partner_of(record, other)) == (other, one)
    assert masks.partner_of(record, beyond) is masks.partner_of(record, beside) is None
    assert masks.merge(record, 1, 4).worms[0].length == pytest.approx(220, rel=0.03)


def test_a_line_that_parts_nothing_is_refused():
    with pytest.raises(WormsightError, match="parts no worm"):
        masks.cut(FOUND, [(140, 100), (140, 130)])


def test_painting_and_erasing_change_the_midline_too():
    assert masks.paint(FOUND, 1, [(250, 160), (290, 172)], 4).worms[0].length > LONE.length + 35
    assert masks.erase(FOUND, 1, [(200, 100), (200, 200)], 3).worms[0].length == pytest.approx(160, rel=0.05)
    assert masks.erase(FOUND, 1, LONE.midline.tolist(), 12).real_worms == []


@given(
    st.lists(st.tuples(st.floats(-200, 700), st.floats(-200, 500)), min_size=1, max_size=4),
    st.floats(0.5, 30),
)
def test_any_stroke_leaves_every_mask_inside_the_image(points, radius):
    for record in (masks.paint(FOUND, None, points, radius), masks.erase(FOUND, 1, points, radius)):
        assert all(0 < worm.mask.full(SHAPE).sum() == worm.mask.area for worm in record.worms)


def test_flipping_or_noting_does_not_include_a_flagged_fragment():
    fragment = put(FOUND, replace(FOUND.worms[0], flags=frozenset({Flag.FRAGMENT})))
    touched = verdicts.set_note(verdicts.flip(fragment, 1), 1, "odd")
    assert not touched.worms[0].included
    assert verdicts.restore(touched, 1).worms[0].included


def test_an_excluded_worm_stays_a_worm_and_a_deleted_one_can_come_back():
    assert [worm.exclusion for worm in verdicts.exclude(FOUND, 1, " dead ").real_worms] == ["dead"]
    deleted = verdicts.delete(FOUND, 1)
    assert deleted.real_worms == []
    assert numbered(verdicts.restore(deleted, 1), 1).included
    with pytest.raises(WormsightError, match="reason"):
        verdicts.exclude(FOUND, 1, " ")


def test_an_image_drawn_by_hand_is_complete_only_if_a_person_says_so():
    assert not verdicts.accept(drawing.draw(BLANK, [(50, 100), (250, 100)], 14)).complete
    with pytest.raises(WormsightError, match="Nothing is outlined"):
        verdicts.accept(BLANK)
    assert verdicts.accept(verdicts.set_complete(BLANK, True)).reviewed


def test_a_click_where_worms_cross_takes_the_nearer_midline():
    record = drawing.draw(drawing.draw(BLANK, [(50, 100), (250, 100)], 20), [(150, 20), (150, 200)], 20)
    assert [worm_at(record.worms, point).number for point in [(156, 100), (150, 106)]] == [1, 2]
    assert worm_at(record.worms, (10, 10)) is None


@pytest.mark.parametrize("text", ["0.2 1 0.5", "0,2; 1; 0,5", "4\n20\n10\n", "0.2, 1, 0.5"])
def test_a_taper_reads_the_same_however_it_is_typed(text):
    assert parse_taper(text) == pytest.approx((0.2, 1, 0.5))


@pytest.mark.parametrize("text", ["", "1 2", "a b c", "1 0 1", "1 nan 1", "0.2,1,0.5"])
def test_a_taper_that_is_no_shape_is_refused(text):
    with pytest.raises(WormsightError, match="three or more widths"):
        parse_taper(text)
