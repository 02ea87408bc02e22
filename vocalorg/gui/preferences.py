"""What the window remembers from one start to the next. A library's own settings are in its catalogue."""

import os
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from vocalorg.library.model.paths import data_folder
from vocalorg.library.model.progress import cores

RECENT = 8


class Preferences:
    """The person's settings and the window's layout, stored in `window.ini` in the data folder."""

    def __init__(self) -> None:
        self._stored = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)

    @property
    def person(self) -> str:
        """The name that decisions are recorded under, or an empty string if the person has given none."""
        return str(self._stored.value("person", ""))

    @person.setter
    def person(self, name: str) -> None:
        self._stored.setValue("person", name)

    @property
    def speaker_model_answered(self) -> bool:
        """Whether the person has answered the offer of a speaker model, which is made only once."""
        return bool(self._stored.value("speaker_model_answered", False, bool))

    @speaker_model_answered.setter
    def speaker_model_answered(self, answered: bool) -> None:
        self._stored.setValue("speaker_model_answered", answered)

    @property
    def cores(self) -> int:
        return min(int(str(self._stored.value("cores", cores()))), cores())

    @property
    def appearance(self) -> str:
        return str(self._stored.value("appearance", "system"))

    def change(self, *, person: str, cores: int, appearance: str) -> None:
        for key, value in (("person", person), ("cores", cores), ("appearance", appearance)):
            self._stored.setValue(key, value)

    @property
    def recent(self) -> list[Path]:
        """The folders of recently opened libraries, the latest first."""
        return [Path(os.fsdecode(path)) for path in bytes(self.state("recent").data()).split(b"\0") if path]

    def note_opened(self, library: Path) -> None:
        paths = [library, *(path for path in self.recent if path != library)][:RECENT]
        self.set_state("recent", QByteArray(b"\0".join(map(os.fsencode, paths))))

    def state(self, name: str) -> QByteArray:
        """Return the saved state of a widget, which is empty if none was saved."""
        value = self._stored.value(f"state/{name}")
        return value if isinstance(value, QByteArray) else QByteArray()

    def set_state(self, name: str, value: QByteArray) -> None:
        self._stored.setValue(f"state/{name}", value)

    def save(self) -> None:
        self._stored.sync()
