import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from wormsight import extras
from wormsight.errors import WormsightError

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.mark.parametrize("extra", ["app", "train", "cluster"])
@pytest.mark.parametrize(
    ("installed", "start"),
    [
        ({"pip"}, ["/my env/python", "-m", "pip", "install"]),
        (set(), ["uv", "pip", "install", "--python", "/my env/python"]),
    ],
)
def test_the_command_adds_the_libraries_to_this_python(extra, installed, start, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", installed.__contains__)
    monkeypatch.setattr(sys, "executable", "/my env/python")
    with pytest.raises(WormsightError) as error:
        extras.require_extra(extra, "This")
    words = shlex.split(str(error.value).splitlines()[-1])
    assert words[: len(start)] == start
    assert set(map(Requirement, words[len(start) :])) == set(
        map(Requirement, PROJECT["optional-dependencies"][extra])
    )


def test_nothing_asks_pypi_for_this_project():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("src/**/*.py")]
    by_name = re.compile(r"wormsight\[[\w,]+\](?! @)|pip install \W?wormsight(?!\[)")
    assert [file.name for file in files if by_name.search(file.read_text(encoding="utf-8"))] == []
