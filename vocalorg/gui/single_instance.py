"""Keeping each library to one window. A second start hands its folders to the first, and ends."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, Signal
from PySide6.QtNetwork import QLocalServer, QLocalSocket

from vocalorg.library.model.paths import data_folder

PATIENCE_MS = 3000


class SingleInstance(QObject):
    """Locks the open library for this window, and receives the folders that a second start was given."""

    called = Signal(object)
    """Emitted with the folders that a second start was given."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lock: QLockFile | None = None
        self._server = QLocalServer(self)
        self._server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._server.newConnection.connect(self._receive)

    def claim(self, library: Path | None) -> bool:
        """Lock this library in place of any earlier one. Return False if another window has it."""
        self._server.close()
        self._lock = None
        if library is None:
            return True
        name = _name(library)
        lock = QLockFile(str(data_folder() / f"{name}.lock"))
        lock.setStaleLockTime(0)  # it is stale only once its process has gone
        if not lock.tryLock(0):
            return lock.error() is not QLockFile.LockError.LockFailedError
        self._lock = lock
        QLocalServer.removeServer(name)
        self._server.listen(name)
        return True

    def _receive(self) -> None:
        caller = self._server.nextPendingConnection()

        def read() -> None:
            paths = bytes(caller.readAll().data()).split(b"\0")
            caller.deleteLater()
            self.called.emit([Path(os.fsdecode(path)) for path in paths if path])

        caller.disconnected.connect(read)


def hand_over(library: Path, folders: Sequence[Path]) -> bool:
    """Send folders to the window that has this library open, and return whether it took them."""
    socket = QLocalSocket()
    socket.connectToServer(_name(library))
    if not socket.waitForConnected(PATIENCE_MS):
        return False
    socket.write(b"\0".join(os.fsencode(folder.absolute()) for folder in folders))
    socket.waitForBytesWritten(PATIENCE_MS)
    socket.disconnectFromServer()
    return True


def _name(library: Path) -> str:
    both = os.fsencode(data_folder()) + b"\0" + os.fsencode(library)
    return f"vocalorg-{hashlib.sha256(both).hexdigest()[:16]}"
