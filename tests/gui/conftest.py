import gc

import pytest

from tests.fakes import FakeSoundDevice
from tests.gui.user import User


@pytest.fixture
def device(monkeypatch):
    return FakeSoundDevice.install(monkeypatch)


@pytest.fixture
def start(qapp, qtbot, device, caplog):
    """Opens windows. A test fails if one of them met an error that it did not expect."""
    users = []

    def start(folder, **options):
        users.append(User(folder, **options))
        return users[-1]

    gc.disable()  # as in the program, where a collection on a worker could destroy a widget
    yield start
    for user in users:
        user.leave()
    gc.collect(0)
    gc.enable()
    assert not [
        record.exc_info for record in caplog.get_records("call") if record.name.endswith("error_reporter")
    ]


@pytest.fixture
def user(start, library):
    """At a window on the test collection. `library` is a second way in, as a command would have."""
    return start(library.folder)


@pytest.fixture
def named(library, collection):
    """Two songs each of the first two singers have names. Ask for it before `user`."""
    library.tag("Alto", *collection.songs(0)[:2])
    library.tag("Bass", *collection.songs(1)[:2])
