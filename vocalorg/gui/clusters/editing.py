"""Naming, merging and splitting clusters, and moving their members."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.clusters.view import ClustersView
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.fields import NameField
from vocalorg.gui.widgets.prompts import ask, ask_text
from vocalorg.library import Cluster, Part, Singer
from vocalorg.library.recognition.clusters.operations import DifferentVoiceError
from vocalorg.wording import counted


class ClusterEditing(QObject):
    """Turns the commands and drags of the Clusters tab into decisions in the library."""

    def __init__(self, view: ClustersView, session: Session, actions: Actions) -> None:
        super().__init__(view)
        self._view, self._session = view, session
        view.name.submitted.connect(self._name_shown_cluster)
        view.suggestion_accepted.connect(self._accept)
        view.proposal_answered.connect(self._answer_proposal)
        view.list.takes = self._takes
        view.list.dropped.connect(self._drop)
        # With no member chosen these apply to the cluster, which leaves its doubtful members alone.
        actions.bind(Command.NAME, self._ask_name, self._whole)
        actions.bind(Command.YES, self._accept, self._whole_suggested)
        actions.bind(Command.MERGE, self._merge, lambda: view.isVisible() and view.list.count_selected > 1)
        actions.bind(
            Command.SPLIT, self._split, lambda: self._some() or (self._chosen() and not view.cluster)
        )
        actions.bind(Command.TAKE_OUT, self._take_out, self._some)

    def _chosen(self) -> int:
        return self._view.members.count_selected if self._view.isVisible() else 0

    def _whole(self) -> bool:
        return self._view.isVisible() and self._view.cluster is not None and not self._session.selected

    def _whole_suggested(self) -> bool:
        return self._whole() and self._view.suggestion.isVisible()

    def _some(self) -> bool:
        return self._view.cluster is not None and 0 < self._chosen() < len(self._view.members)

    def _ask_name(self) -> None:
        cluster = self._view.cluster
        if self._view.naming.isVisible():
            self._view.name.setFocus()
        elif cluster and (singer := words.singer_of(self._session.snapshot, cluster)):
            ask_text(
                self._view,
                f"This cluster is named “{singer.label}”. Another name replaces that on its unheard members. "
                "Confirmed and imported names stay.\n\nTo correct a spelling everywhere, rename the singer "
                "under Singers.",
                NameField(self._session.names, self._session.names_spelled),
                "Name",
                lambda typed: self._name(cluster, typed, replace=True),
            )

    def _accept(self) -> None:
        if self._view.cluster and self._view.cluster.suggested:
            self._name_shown_cluster(self._view.cluster.suggested)

    def _name_shown_cluster(self, singer: Singer | str) -> None:
        if cluster := self._view.cluster:
            self._name(cluster, singer)
            self._view.name.clear()
            self._view.list.setFocus()

    def _name(
        self, cluster: Cluster, singer: Singer | str, *, replace: bool = False, check_voice: bool = True
    ) -> None:
        def said(count: int) -> str:
            left = len(cluster.doubtful)
            rest = f". {counted(left, 'doubtful part')} went to Review" if left else ""
            return f"Named {counted(count, 'part')}{rest}" if count else "No unheard member needed that name"

        def failed(error: BaseException) -> None:
            if not isinstance(error, DifferentVoiceError):
                self._session.engine.failed.emit(error)
                return
            ask(
                self._view,
                f"Cluster {cluster.number} does not sound like {error.singer.label}",
                f"None of its typical members matches the recordings that are named “{error.singer.label}”. "
                "Giving it that name joins the two voices as one singer.",
                ("Join them", lambda: self._name(cluster, singer, replace=replace, check_voice=False)),
            )

        self._session.decide(
            lambda library: library.clusters.name(cluster, singer, replace=replace, check_voice=check_voice),
            said=said,
            failed=failed,
        )

    def _answer_proposal(self, same: bool) -> None:
        if (first := self._view.cluster) and (second := self._view.proposed.get(first.number)):
            if same:
                self._session.decide(lambda library: library.clusters.merge([first, second]))
            else:
                self._session.decide(lambda library: library.clusters.keep_apart(first, second))

    def _merge(self) -> None:
        clusters = [cluster for cluster in self._view.list.selected if cluster]
        self._session.decide(lambda library: library.clusters.merge(clusters))

    def _split(self) -> None:
        cluster, parts = self._view.cluster, self._view.members.selected
        if cluster:
            self._session.decide(lambda library: library.clusters.split(cluster, parts))
        else:
            self._session.decide(lambda library: library.clusters.move(parts, to=None))

    def _take_out(self) -> None:
        if cluster := self._view.cluster:
            parts = self._view.members.selected
            self._session.decide(lambda library: library.clusters.take_out(cluster, parts))

    def _takes(self, target: Cluster | None, dragged: Sequence[Any]) -> bool:
        if isinstance(dragged[0], Part):
            return target is not self._view.cluster if target else self._some()
        return target is not None and isinstance(dragged[0], Cluster) and target not in dragged

    def _drop(self, target: Cluster | None, dragged: Sequence[Any]) -> None:
        if target is None:
            self._take_out()
        elif isinstance(dragged[0], Part):
            source = self._view.cluster
            self._session.decide(lambda library: library.clusters.move(dragged, to=target, out_of=source))
        else:
            self._session.decide(lambda library: library.clusters.merge([target, *filter(None, dragged)]))
