"""The shipped model on real images that it never learnt from, so that a worse one cannot land unnoticed."""

import numpy as np

from wormsight import Field, Mask, ResultsFolder, Worm, find_worms, import_labels, load_model
from wormsight.evaluation.scores import score_image


def mean_scores(truth, images, out, count, mirrors=((),)):
    import_labels(truth, images, out)
    model, scores = load_model(threads=1), []
    for record in list(ResultsFolder.open(out).records())[:count]:
        for axes in mirrors:
            labels = [Worm(Mask.of(np.flip(worm.mask.full(record.shape), axes))) for worm in record.worms]
            found = find_worms(Field({"image": np.flip(record.read_field().image, axes).copy()}), model)
            scores.append(score_image(labels, found, record.shape, record.complete))
    return {name: np.mean([score[name] for score in scores]) for name in ("pq", "rq", "sq", "fn")}


def test_crossing_worms_in_wells(shared, tmp_path):
    wells = shared / "data/bbbc010/test"
    scores = mean_scores(wells / "truth.json", wells / "brightfield", tmp_path / "labels", 8)
    assert scores["pq"] > 0.85 and scores["rq"] > 0.95


def test_adults_on_a_slide_of_another_lab(shared, tmp_path):
    """Two images are few: mirroring them alone moves PQ by 0.05. Their larvae have no labels."""
    slide, mirrors = shared / "data/segelegans", ((), (0,), (1,), (0, 1))
    scores = mean_scores(slide / "truth.json", slide / "images", tmp_path / "labels", 2, mirrors)
    assert scores["fn"] <= 3 and scores["sq"] > 0.85 and scores["pq"] > 0.7
