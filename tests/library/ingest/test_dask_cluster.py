import importlib
import logging
import os
import socket
import subprocess
import sys
import threading

import pytest

from tests.collection import silence, write
from tests.tiny_model import install_model
from vocalorg import Library, VocalorgError
from vocalorg.library import Control, Status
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


@pytest.fixture
def cluster(monkeypatch):
    """A scheduler and one worker in this process, on the loopback address."""
    monkeypatch.setattr(dask_cluster, "CHECK_EVERY", 0.1)
    for limit in ("CONNECT_SECONDS", "ANSWER_SECONDS"):
        monkeypatch.setattr(dask_cluster, limit, 2)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.CRITICAL}
    import dask

    impatient = dask.config.set({"distributed.comm.timeouts.connect": "1s"})
    with (
        impatient,
        distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp://", **options) as cluster,
    ):
        yield cluster


def assert_stops_and_blames_no_file(library, collection, cluster, message, control=None):
    new = write(collection.folder / "new.wav", silence(0.1))

    with pytest.raises(VocalorgError, match=message):
        library.add(scheduler=cluster.scheduler_address, control=control)

    assert library.snapshot().locations_by_path[str(new)].status is Status.PENDING


@pytest.mark.parametrize("lost", ["scheduler", "workers"])
def test_losing_the_cluster_ends_the_run(library, collection, cluster, monkeypatch, lost):
    ended, closed = threading.Event(), []
    monkeypatch.setattr(dask_cluster, "WORKER_SECONDS", 0.5)
    monkeypatch.setattr(dask_cluster, "analyse_file", lambda *_, **__: ended.wait(20))

    def close(_):
        if not closed:
            closed.append(lost)
            if lost == "scheduler":
                cluster.sync(cluster.scheduler.close)
            else:
                cluster.sync(cluster.workers[0].close, executor_wait=False)

    try:
        assert_stops_and_blames_no_file(library, collection, cluster, "lost", Control(close))
    finally:
        ended.set()


class NotInstalled:
    """A task that cannot be unpickled, as ours cannot where vocalorg is not installed."""

    def __call__(self):
        raise AssertionError

    def __reduce__(self):
        return importlib.import_module, ("vocalorg_is_not_installed",)


def test_a_cluster_without_vocalorg_is_one_clear_error(library, collection, cluster, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_analyse_remotely", NotInstalled())

    assert_stops_and_blames_no_file(library, collection, cluster, "cannot run vocalorg")


def test_a_worker_without_the_share_is_one_clear_error(library, collection, cluster, monkeypatch):
    access, ours = os.access, threading.current_thread()
    monkeypatch.setattr(
        os, "access", lambda *arguments: threading.current_thread() is ours and access(*arguments)
    )

    assert_stops_and_blames_no_file(library, collection, cluster, "cannot open")


def test_a_worker_without_the_speaker_model_is_an_error_that_says_so(
    library, collection, cluster, tmp_path, monkeypatch
):
    install_model(tmp_path)
    own, here = dask_cluster.model_for, threading.current_thread()
    # The worker is a thread of this process, so this stands for its having another data folder.
    monkeypatch.setattr(
        dask_cluster, "model_for", lambda method: own(method) if threading.current_thread() is here else None
    )

    assert_stops_and_blames_no_file(library, collection, cluster, "has no speaker model.*“tiny”")
