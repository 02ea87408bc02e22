"""Asking the person at the window for the name that their decisions are recorded under."""

from PySide6.QtCore import Signal

from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Banner, button
from vocalorg.gui.widgets.fields import TextField
from vocalorg.library import Library


class PersonPrompt(Banner):
    """A banner that asks for the person's name, from when a library has files until it is answered."""

    answered = Signal()

    def __init__(self, session: Session) -> None:
        field = TextField("Your name")
        field.setPlaceholderText("Your name")
        field.setFixedWidth(200)
        save = button("Use this name", field.submit, role="link")
        keep = button("Keep the login name", self._keep_login_name, role="link")
        super().__init__("account-edit-outline", field, save, keep, flush=True)
        self._session, self.field = session, field
        field.submitted.connect(self._store)
        for signal in (session.opened, session.changed, session.decided):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        session = self._session
        if session.library and session.snapshot.entries and not session.preferences.person:
            self.say(
                f"What is your name? Until you say, decisions are recorded as “{session.library.person}”."
            )
        else:
            self.say("")

    def _keep_login_name(self) -> None:
        if self._session.library:
            self._store(self._session.library.person)

    def _store(self, typed: str) -> None:
        person = typed.strip()

        def use_name(library: Library) -> None:
            library.person = person

        self._session.preferences.person = person
        self._session.decide(use_name, said=f"Decisions are now recorded as “{person}”")
        self.answered.emit()
        self._refresh()
