"""The examples as a library of their own, in which nobody has been named."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vocalorg.evaluation.truth import Example
from vocalorg.library import Control, Library, Part, Probe, Snapshot, Status
from vocalorg.library.recognition.voices import Voices


class Trial:
    """The examples with their names hidden.

    Arrays have an entry for each of `examples`. A row is a part's place in `voices.parts`.
    """

    def __init__(
        self,
        library: Library,
        snapshot: Snapshot,
        groups: Sequence[Sequence[Example]],
        control: Control,
    ) -> None:
        self.library, self.control = library, control
        self.examples = [example for group in groups for example in group]
        self.names = [group[0].singer for group in groups]
        self.singers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self.folds = np.array([n % 2 for group in groups for n in range(len(group))])
        """Each singer's recordings fall alternately into two halves."""
        self.recordings = np.array([example.recording.id for example in self.examples])

        blind: dict[int, list[Part]] = defaultdict(list)
        for example in self.examples:
            blind[example.recording.id] += [replace(part, names=(), rejections=()) for part in example.parts]
        recordings = {
            key: replace(snapshot.recordings[key], parts=tuple(blind[key])) for key in sorted(blind)
        }
        snapshot = replace(snapshot, recordings=recordings, copies={})
        self.index = library.voices().index.of_other(snapshot, control.checkpoint)
        self.voices = Voices(snapshot, self.index)
        self.rows = [[self.index.rows[part.id] for part in example.parts] for example in self.examples]
        self.main = [self._main_row(example) for example in self.examples]
        """The row of the voice that sings most, by which a file is asked about; None if nobody was heard."""

    def _main_row(self, example: Example) -> int | None:
        voices = Probe(example.recording.path, Status.ANALYSED, parts=tuple(example.parts)).voices
        return self.index.rows[voices[0].id] if voices else None
