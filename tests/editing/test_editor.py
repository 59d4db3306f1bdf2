from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from editing import scene
from editing.scene import EMPTY_PLACE, JOINT, LEFT, LONE, RIGHT, SMALL, match
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wormsight.editing import drawing, masks, verdicts
from wormsight.editing.editor import Editor
from wormsight.editing.resegment import Resegmenter
from wormsight.errors import WormsightError
from wormsight.evaluation.evaluate import evaluate
from wormsight.results.batch import segment
from wormsight.results.encoding import same_content
from wormsight.results.folder import ResultsFolder
from wormsight.results.store import FolderInUse
from wormsight.segment.maps import Stroke
from wormsight.segment.model import load_model
from wormsight.segment.pipeline import find_worms
from wormsight.segment.settings import Limits, SegmentSettings
from wormsight.simulate.field import simulate_field

BOUNDARY = Stroke("boundary", tuple(JOINT), 2)
SEED = Stroke("seed", ((370, 151), (390, 151)), 2)


@pytest.fixture
def editor(tmp_path):
    folder = scene.results(tmp_path, count=2)
    with folder.writing():
        yield Editor(folder, "worms 0.tif")


@pytest.fixture
def again(editor):
    return Resegmenter(scene.tree(), editor.field)


def test_strokes_split_a_merge_and_add_a_worm_with_one_pass_of_the_model(editor, again):
    lone = match(editor.record.real_worms, LONE)
    assert len(editor.record.real_worms) == 2
    with patch.object(again.model, "predict", wraps=again.model.predict) as predict:
        editor.apply(again.stroke, BOUNDARY)
        editor.apply(again.stroke, SEED)
    worms = editor.record.real_worms
    assert predict.call_count == 1
    assert sorted(match(worms, true).number for true in (LEFT, RIGHT, LONE, SMALL)) == [
        w.number for w in worms
    ]
    assert match(worms, LONE).mask is lone.mask


def test_erasing_a_boundary_joins_what_it_parted(editor, again):
    editor.apply(again.stroke, BOUNDARY)
    editor.apply(again.stroke, replace(BOUNDARY, erase=True, radius=5))
    assert len(editor.record.real_worms) == 2


@pytest.mark.parametrize(
    "correction",
    [
        verdicts.flip,
        verdicts.delete,
        lambda record, number: verdicts.exclude(record, number, "dead"),
        lambda record, number: verdicts.set_note(record, number, "look"),
        lambda record, number: drawing.redraw(record, number, width=12),
    ],
)
def test_resegmenting_keeps_what_a_person_did(editor, again, correction):
    editor.apply(correction, match(editor.record.worms, LONE).number)
    editor.apply(drawing.draw, EMPTY_PLACE, 14)
    own = [worm for worm in editor.record.worms if worm.mask.top > 100 and worm.mask.left < 100]
    editor.apply(again.stroke, Stroke("boundary", ((140, 100), (140, 280)), 2))
    editor.apply(again.everything, 0.7)
    after = [worm for worm in editor.record.worms if worm.mask.top > 100 and worm.mask.left < 100]
    assert len(own) == 2
    assert same_content(after, own, editor.folder.path)


def test_a_seeded_worm_that_was_deleted_stays_away(editor, again):
    editor.apply(again.stroke, SEED)
    editor.apply(verdicts.delete, match(editor.record.real_worms, SMALL).number)
    editor.apply(again.everything)
    assert not match(editor.record.real_worms, SMALL)


def test_the_shipped_model_obeys_strokes_and_changes_nothing_else(editor):
    field, truth = simulate_field(5, count=4)
    model = load_model(threads=1)
    record = replace(
        editor.record, shape=field.shape, worms=tuple(find_worms(field, model, SegmentSettings()))
    )
    worm, again = match(record.real_worms, truth[0]), Resegmenter(model, field)
    others = {other.mask for other in record.worms} - {worm.mask}

    parted = again.stroke(record, Stroke("boundary", tuple(masks.waist_of(worm)), 2))
    assert others <= {other.mask for other in parted.worms}
    assert max(other.mask.iou(worm.mask) for other in parted.worms) < 0.8

    seed = Stroke("seed", tuple(map(tuple, truth[0].midline[40:60:4].tolist())), 2)
    assert match(again.stroke(verdicts.delete(record, worm.number), seed).real_worms, truth[0])


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 5)), min_size=1, max_size=6))
def test_undo_and_redo_retrace_any_edits_on_disk(editor, again, picks):
    def stored():
        return editor.folder.read(editor.name)

    states = [stored()]
    for kind, place in picks:
        worm = editor.record.worms[place % len(editor.record.worms)]
        edit = [
            (verdicts.flip, worm.number), (verdicts.delete, worm.number), (verdicts.accept,),
            (verdicts.exclude, worm.number, "dead"), (drawing.draw, EMPTY_PLACE, 10), (again.everything, 0.6),
            (masks.cut, JOINT), (masks.paint, worm.number, EMPTY_PLACE, 3), (again.stroke, BOUNDARY),
            (again.stroke, SEED),
        ][kind]  # fmt: skip
        before = editor.record
        with suppress(WormsightError):
            editor.apply(*edit)
        states += [stored()] if editor.record is not before else []
    for move, expected in (
        (editor.undo, states[-2::-1]),
        (editor.redo, states[1:]),
        (editor.undo, states[-2::-1]),
    ):
        for state in expected:
            assert move()
            assert same_content(stored(), state, editor.folder.path)
    assert not stored().protected


def test_undo_goes_back_to_the_image_of_the_last_edit(editor):
    editor.apply(verdicts.accept)
    editor.open("worms 1.tif")
    assert editor.undo()
    assert editor.name == "worms 0.tif"
    assert not editor.folder.read("worms 0.tif").reviewed
    assert not editor.undo()


def test_an_edit_that_cannot_be_saved_is_not_made(editor):
    before = editor.record
    with patch.object(editor.folder, "save", side_effect=OSError), pytest.raises(OSError):
        editor.apply(verdicts.delete, 1)
    assert editor.record is before
    assert not editor.undo()


def test_undo_keeps_limits_that_were_set_since(editor, tmp_path):
    editor.apply(verdicts.flip, 1)
    limited = SegmentSettings(limits=Limits(max_length=300))
    segment(tmp_path / "images", editor.folder, model=scene.tree(), settings=limited)
    editor.undo()
    assert [worm.included for worm in editor.record.real_worms] == [False, True]


def test_a_second_writer_is_refused(editor):
    with pytest.raises(FolderInUse):
        Editor(ResultsFolder.open(editor.folder.path), editor.name).apply(verdicts.delete, 1)


def test_evaluate_scores_the_model_against_the_corrections(editor, again):
    editor.apply(again.stroke, SEED)
    editor.apply(verdicts.accept)
    scores = evaluate(editor.folder).images[editor.name]
    assert (scores["tp"], scores["fp"], scores["fn"]) == (2, 0, 1)


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    folder = scene.results(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "app.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0], {})
    assert folder.read("worms 0.tif").reviewed and folder.tables_are_current()
