"""Drives that cannot lock a file, and Windows, which locks every open one."""

import errno
import os
import sys

import pytest

from wormsight.errors import WormsightError
from wormsight.results.folder import ResultsFolder


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no flock")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL])
def test_a_drive_without_locks_is_named_as_the_cause(code, tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    folder = ResultsFolder.create(tmp_path / "results")
    with monkeypatch.context() as patched:
        patched.setattr("fcntl.flock", flock)
        with pytest.raises(WormsightError, match="results is on a drive that cannot lock"), folder.writing():
            pass
        assert folder.names() == []
    with folder.writing():
        pass
