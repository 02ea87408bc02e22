import logging
import os
import socket
import subprocess
import sys

import pytest

from vocalorg import Library, VocalorgError
from vocalorg.library import Control
from vocalorg.library.ingest import dask_cluster

distributed = pytest.importorskip("distributed", reason="Dask is an optional extra")


def results(library):
    snapshot = library.snapshot()
    return {
        location.path: (
            location.status,
            [(p.start, p.end, p.voice) for p in snapshot.recordings[location.recording].parts],
        )
        for location in snapshot.entries.values()
        if location.recording
    }


def test_a_cluster_gives_the_results_of_a_local_run_though_a_worker_is_killed(library, collection, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--no-nanny",
        ]
        command += ["--nthreads=1", "--no-dashboard", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        quiet = {"stderr": subprocess.DEVNULL, "env": os.environ | {"OMP_NUM_THREADS": "1"}}
        workers, in_hand = [subprocess.Popen(command, **quiet)], []

        def replace_the_worker(progress):
            if len(workers) == 1:
                in_hand.append(progress.total - progress.done)
                workers[0].kill()
                workers.append(subprocess.Popen(command, **quiet))

        try:
            with Library(tmp_path / "remote") as far:
                control = Control(replace_the_worker)
                added = far.add(collection.folder, scheduler=cluster.scheduler_address, control=control)
                assert in_hand[0] > 0
                assert added.tally.failed == 1
                assert results(far) == results(library)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_scheduler_that_does_not_answer_is_one_clear_error(library, monkeypatch):
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))

        with pytest.raises(VocalorgError, match="Cannot reach a Dask scheduler"):
            library.add(scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
