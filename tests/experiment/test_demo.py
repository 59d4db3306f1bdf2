import pytest

from wormsight.demo import TRUE_EFFECTS, demo
from wormsight.errors import WormsightError


def test_the_demo_recovers_its_true_effects_and_can_be_rerun(tmp_path):
    done = demo(tmp_path / "demo")
    percents = done.comparisons.query("measure == 'gfp_mean_corrected'")["percent_of_control"]
    assert percents.tolist() == pytest.approx([100 * signal for signal, _ in TRUE_EFFECTS.values()], rel=0.15)
    assert len(list((tmp_path / "demo" / "overlays").iterdir())) == 12
    assert "Dose-response" in done.report.read_text(encoding="utf-8")
    assert demo(tmp_path / "demo").comparisons.equals(done.comparisons)


def test_the_demo_leaves_other_folders_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(WormsightError, match="new or empty folder"):
        demo(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
