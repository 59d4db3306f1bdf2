"""The shipped model on real images that it never learnt from, so that a worse one cannot land unnoticed."""

import numpy as np

from wormsight import ResultsFolder, find_worms, import_labels, load_model
from wormsight.evaluation.scores import score_image


def mean_scores(truth, images, out, count):
    import_labels(truth, images, out)
    model, records = load_model(threads=1), list(ResultsFolder.open(out).records())[:count]
    scores = [score_image(r.worms, find_worms(r.read_field(), model), r.shape, r.complete) for r in records]
    return {name: np.mean([score[name] for score in scores]) for name in ("pq", "rq", "sq", "fn")}


def test_crossing_worms_in_wells(shared, tmp_path):
    wells = shared / "data/bbbc010/test"
    scores = mean_scores(wells / "truth.json", wells / "brightfield", tmp_path / "labels", 8)
    assert scores["pq"] > 0.85 and scores["rq"] > 0.95


def test_adults_on_a_slide_of_another_lab(shared, tmp_path):
    slide = shared / "data/segelegans"
    scores = mean_scores(slide / "truth.json", slide / "images", tmp_path / "labels", 2)
    assert scores["fn"] <= 3 and scores["sq"] > 0.85 and scores["pq"] > 0.7  # its larvae have no labels
