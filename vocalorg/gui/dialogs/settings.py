"""The method, which belongs to the library, and the preferences, which belong to the person."""

import getpass

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from vocalorg.gui import theme
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.basics import Label, button
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.library import Library
from vocalorg.library.model.progress import cores
from vocalorg.methods import DEFAULT_METHOD, METHODS

APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class SettingsDialog(Dialog):
    """A form for the person's name, the library's method, the number of cores and the appearance."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings")
        self._session, preferences = session, session.preferences
        self.person = QLineEdit(preferences.person, placeholderText=getpass.getuser())
        self.method, self.appearance = QComboBox(), QComboBox()
        for name in METHODS:
            self.method.addItem(f"{name} (recommended)" if name == DEFAULT_METHOD else name, name)
        self.method.setCurrentIndex(self.method.findData(session.snapshot.method))
        self.method.setEnabled(session.library is not None)
        for name, text in APPEARANCES.items():
            self.appearance.addItem(text, name)
        self.appearance.setCurrentIndex(self.appearance.findData(preferences.appearance))
        self.cores = QComboBox()
        self.cores.addItems([f"{count} of {cores()}" for count in range(1, cores() + 1)])
        self.cores.setCurrentIndex(preferences.cores - 1)
        form = QFormLayout(verticalSpacing=6, horizontalSpacing=14)
        for title, field, advice in (
            ("Your name", self.person, "It goes on the record of each decision."),
            ("Method", self.method, "Changing it analyses this library again. Names are kept."),
            ("Cores to use", self.cores, "Fewer leave more of the computer for other work."),
            ("Appearance", self.appearance, ""),
        ):
            field.setAccessibleName(title)
            form.addRow(title, field)
            if advice:
                form.addRow("", Label(advice, "muted"))
        save = self.choice("Save", self._save)
        self.arrange(form, buttons=[button("Cancel", self.reject), save], width=480)
        save.setDefault(True)

    def _save(self) -> None:
        session, person, method = self._session, self.person.text().strip(), self.method.currentData()
        appearance, count = self.appearance.currentData(), self.cores.currentIndex() + 1
        more_cores = count > session.engine.cores
        session.preferences.change(person=person, cores=count, appearance=appearance)
        session.engine.cores = count
        theme.apply(appearance)

        def work(library: Library) -> None:
            library.person = person or None
            library.use_method(method)

        restart = method != session.snapshot.method or (more_cores and session.analysing)
        session.decide(work, said="Settings saved")
        if restart:
            session.work_changed.emit()
