"""The manual's Python examples run, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import wormsight

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_examples_of_the_readme_and_the_api_page_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wormsight.run_demo("demo-results")
    for page in (ROOT / "README.md", ROOT / "docs" / "api.md"):
        examples = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        assert examples
        for example in examples:
            exec(example, {})
    assert "length_um" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_exists():
    assert all(callable(getattr(wormsight, name)) for name in wormsight.__all__)


def test_help_loads_nothing_heavy_and_segmenting_needs_no_torch(tmp_path):
    script = """
import sys
from wormsight.cli import build_cli
build_cli()
assert "numpy" not in sys.modules
sys.modules["torch"] = None
import wormsight
from wormsight.simulate.field import simulate_field
assert wormsight.find_worms(simulate_field(0)[0], wormsight.load_model())
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)
