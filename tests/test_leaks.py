import threading

from PySide6.QtWidgets import QWidget

from tests.leaks import LeakCheck
from vocalorg.engine import PoolExecutor


def test_python_threads_and_pool_threads_are_found_until_they_end(qapp):
    check, release, started, pool = LeakCheck(), threading.Event(), threading.Event(), PoolExecutor(1)
    threading.Thread(target=release.wait).start()
    pool.submit(lambda: started.set() or release.wait())
    started.wait()

    found = check.leaks(grace=0)
    release.set()
    pool.shutdown()

    assert len(found) == 2 and all("thread is still running" in leak for leak in found)
    assert check.leaks() == []


def test_a_widget_is_found_until_it_is_deleted(qapp):
    check = LeakCheck()
    widget = QWidget()

    assert "QWidget" in check.leaks()[0]
    widget.deleteLater()
    assert check.leaks() == []
