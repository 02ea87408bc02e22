import threading
import weakref

import pytest

from vocalorg.engine import Engine, InterpreterTuning, Lane
from vocalorg.errors import VocalorgError
from vocalorg.library import Progress

PATIENCE = 60


@pytest.fixture
def engine(qapp):
    engine = Engine(2)
    yield engine
    engine.close()


@pytest.fixture
def finish(qtbot, engine):
    return lambda: qtbot.waitUntil(lambda: not engine.unfinished, timeout=PATIENCE * 1000)


def test_work_runs_on_a_worker_and_its_progress_and_result_arrive_on_the_windows_thread(engine, finish):
    arrived = []

    def work(control):
        control.report(Progress(1, 2, "caf\udce9.wav", 0.5))
        return threading.get_ident()

    def note(value):
        arrived.append((value, threading.get_ident()))

    engine.run(Lane.TASKS, work, note, progress=note)
    finish()

    (progress, first), (worker, second) = arrived
    assert progress.current == "caf\udce9.wav"
    assert first == second == threading.get_ident() != worker


def test_a_stale_result_is_dropped_even_if_it_was_ready(engine, finish):
    results = []
    engine.run(Lane.LISTS, lambda _: "old", results.append, key="rows").future.result(PATIENCE)

    engine.run(Lane.LISTS, lambda _: "new", results.append, key="rows")
    finish()

    assert results == ["new"]


def test_a_query_does_not_wait_for_analysis(engine):
    release = threading.Event()
    engine.run(Lane.ANALYSIS, lambda _: release.wait(PATIENCE))
    busy = [engine.analysis.submit(release.wait, PATIENCE) for _ in range(4)]

    assert engine.run(Lane.QUERIES, lambda _: "answer").future.result(PATIENCE) == "answer"

    assert not any(future.done() for future in busy)
    release.set()


def test_closing_stops_paused_work_but_stores_every_decision_in_order(engine):
    stored, release = [], threading.Event()

    def endless(control):
        while True:
            control.checkpoint()

    paused = engine.run(Lane.ANALYSIS, endless)
    paused.future.add_done_callback(lambda _: release.set())
    paused.control.pause()
    engine.run(Lane.DECISIONS, lambda _: release.wait(PATIENCE))
    for number in range(20):
        engine.run(Lane.DECISIONS, lambda _, number=number: stored.append(number))

    engine.close()

    assert stored == list(range(20))


def test_a_decision_that_fails_is_reported_even_after_the_library_was_left(engine, finish):
    errors = []
    engine.failed.connect(errors.append)

    def refuse(_):
        raise VocalorgError("The disk is full.")

    engine.run(Lane.DECISIONS, refuse)
    engine.run(Lane.LISTS, refuse)
    engine.cancel_all()
    finish()

    assert [str(error) for error in errors] == ["The disk is full."]


def test_a_decision_that_fails_at_closing_is_returned(engine):
    engine.run(Lane.DECISIONS, lambda _: 1 / 0)

    assert [type(error) for error in engine.close()] == [ZeroDivisionError]


def test_garbage_is_collected_only_on_the_windows_thread(qtbot, engine):
    class Knot:
        pass

    collectors, interpreter = [], InterpreterTuning()

    def litter(_):
        for _ in range(2000):
            knot = Knot()
            knot.itself = knot
            weakref.finalize(knot, lambda: collectors.append(threading.get_ident()))

    try:
        engine.run(Lane.TASKS, litter).future.result(PATIENCE)
        qtbot.waitUntil(lambda: len(collectors) == 2000, timeout=PATIENCE * 1000)
    finally:
        interpreter.close()

    assert set(collectors) == {threading.get_ident()}


def test_a_deferred_job_starts_after_what_a_person_awaits_has_been_delivered(qtbot, monkeypatch):
    monkeypatch.setattr("vocalorg.engine.LONGEST_DEFERRAL_MS", PATIENCE * 2000)
    engine, order, release = Engine(1), [], threading.Event()
    engine.run(Lane.DECISIONS, lambda _: release.wait(PATIENCE), lambda _: order.append("shown"))
    engine.run(Lane.CLUSTERS, lambda _: order.append("deferred"), deferred=True)

    qtbot.wait(30)
    release.set()
    qtbot.waitUntil(lambda: not engine.unfinished, timeout=PATIENCE * 1000)

    assert order == ["shown", "deferred"]
    engine.close()


def test_a_slow_decision_does_not_hold_a_deferred_job_back_for_long(engine, qtbot):
    release, results = threading.Event(), []
    engine.run(Lane.DECISIONS, lambda _: release.wait(PATIENCE), results.append)
    engine.run(Lane.CLUSTERS, lambda _: release.set(), deferred=True)

    qtbot.waitUntil(lambda: results == [True], timeout=PATIENCE * 1000)


def test_a_deferred_job_that_is_cancelled_ends_without_the_event_loop(engine):
    job = engine.run(Lane.CLUSTERS, lambda _: "ran", deferred=True)

    engine.cancel_all()

    assert job.future.exception(PATIENCE) is not None
