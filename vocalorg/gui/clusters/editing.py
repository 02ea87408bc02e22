"""Decisions made in the Clusters tab."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject

from vocalorg.gui import words
from vocalorg.gui.actions import Actions, Command
from vocalorg.gui.clusters.view import ClustersView
from vocalorg.gui.session import Session
from vocalorg.gui.widgets.prompts import NameField, ask_text
from vocalorg.library import Cluster, Part, Singer
from vocalorg.wording import counted


class ClusterEditing(QObject):
    def __init__(self, view: ClustersView, session: Session, actions: Actions) -> None:
        super().__init__(view)
        self._view, self._session = view, session
        view.name_given.connect(self._name_typed)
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
        if self._view.naming.isVisible():
            self._view.name.setFocus()
        elif self._view.cluster and (singer := words.singer_of(self._session.snapshot, self._view.cluster)):
            # A cluster that has a name is changed member by member, where the question can say so.
            members = self._view.cluster.members[: self._view.cluster.sure]
            ask_text(
                self._view,
                f"Replace “{singer.label}” on the {counted(len(members), 'typical member')} of this cluster "
                "with another name. To correct a spelling everywhere, rename the singer under Singers.",
                NameField(self._session.names),
                "Name",
                lambda typed: self._session.decide(lambda library: library.name(members, typed)),
            )

    def _name_typed(self) -> None:
        if self._view.name.text().strip():
            self._name(self._view.name.text())
        else:
            self._view.name.setFocus()

    def _accept(self) -> None:
        if self._view.cluster and self._view.cluster.suggested:
            self._name(self._view.cluster.suggested)

    def _name(self, singer: Singer | str) -> None:
        if (cluster := self._view.cluster) is None:
            return

        def said(count: int) -> str:
            left = len(cluster.doubtful)
            rest = f". {counted(left, 'doubtful part')} went to Review" if left else ""
            return f"Named {counted(count, 'part')}{rest}" if count else ""

        self._session.decide(lambda library: library.clusters.name(cluster, singer), said=said)
        self._view.list.setFocus()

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
