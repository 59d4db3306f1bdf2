"""A batch in worker processes."""

import subprocess
import sys
import threading
from importlib import import_module

import psutil
import pytest
from results.plates import tables

from wormsight.results import workers
from wormsight.results.batch import segment
from wormsight.results.processes import ProcessEnded, WorkerProcess


@pytest.fixture
def remote_first(monkeypatch):
    """The images that other processes read. This one's worker waits until they have had one."""
    names, begun = [], threading.Event()
    read_there, finish_here = workers._RemoteWorker.read, workers._Worker.finish

    def read(worker, job):
        names.append(job.source.name)
        begun.set()
        return read_there(worker, job)

    monkeypatch.setattr(workers._RemoteWorker, "read", read)
    monkeypatch.setattr(workers._Worker, "finish", lambda worker: begun.wait(120) and finish_here(worker))
    return names


def live_workers():
    return [child for child in psutil.Process().children() if "--worker" in child.cmdline()]


def test_processes_give_the_same_tables_and_none_outlives_the_run(remote_first, simulated, out, tmp_path):
    assert segment(simulated, out, workers=2).segmented == 8
    assert remote_first and not live_workers()
    assert tables(out) == tables(segment(simulated, tmp_path / "alone", workers=1).folder.path)


def test_a_crashed_process_costs_one_image_which_a_rerun_does(remote_first, simulated, out, monkeypatch):
    finish = workers._RemoteWorker.finish

    def crash_once(worker):
        if len(remote_first) == 1:
            live_workers()[0].kill()
        return finish(worker)

    monkeypatch.setattr(workers._RemoteWorker, "finish", crash_once)
    run = segment(simulated, out, workers=2)
    assert run.segmented == 7 and len(run.problems) == 1 and remote_first[0] in run.problems[0]
    assert not live_workers() and segment(simulated, out).segmented == 1


def test_a_batch_is_done_although_no_process_can_start(simulated, out, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert segment(simulated, out, workers=2).segmented == 8


def test_a_script_without_a_main_guard_runs_once(simulated, out, tmp_path):
    (script := tmp_path / "mine.py").write_text(
        "import sys, wormsight\n"
        "print('start', file=sys.stderr)\n"
        "print(wormsight.segment_images(*sys.argv[1:], workers=2).segmented)\n"
    )
    ended = subprocess.run([sys.executable, script, simulated, out], capture_output=True, text=True)
    assert (ended.stdout.split(), ended.stderr.split()) == (["8"], ["start"])


def test_a_process_answers_calls_whatever_it_prints_and_ends_with_its_pipe():
    process = WorkerProcess()
    process.create(import_module, "os")
    assert process.call("write", 1, b"noise") == 5
    process._process.stdin.close()
    assert process._process.wait(60) == 0
    with pytest.raises(ProcessEnded):
        process.call("getpid")
