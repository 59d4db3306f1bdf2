import socket

import psutil
import pytest
from distributed import LocalCluster
from results.plates import tables

from wormsight.errors import WormsightError
from wormsight.results import cluster
from wormsight.results.batch import segment


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(simulated, out, tmp_path):
    (simulated / "cut.tif").write_bytes((simulated / "0.tif").read_bytes()[:5000])
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=http, **loopback) as dask:
        victim, address = dask.workers[0].pid, dask.workers[0].worker_address

        def kill_midway(done, total):
            if done == 2:
                psutil.Process(victim).kill()

        run = segment(simulated, out, scheduler=dask.scheduler_address, progress=kill_midway)
        assert address not in dask.scheduler.workers
    local = segment(simulated, tmp_path / "local")
    assert run.segmented == 8 and run.problems == local.problems and len(run.problems) == 1
    assert tables(out) == tables(local.folder.path)


def test_a_scheduler_that_does_not_answer_is_named(run, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(WormsightError, match="No Dask scheduler answers"):
            run(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
