"""Analysing one file with one method. It touches no library, so it runs on any thread or machine."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from vocalorg.audio.details import Details
from vocalorg.audio.files import Stamp
from vocalorg.audio.readers.former import FormerReading
from vocalorg.audio.tags import Tags
from vocalorg.audio.transfer import AS_FOUND, Transfer
from vocalorg.library.analysis.cached_analysis import CachedAnalysis
from vocalorg.library.analysis.installed_model import encoder_with, model_for
from vocalorg.library.analysis.part_models import PartModels, model_parts

if TYPE_CHECKING:
    from vocalorg.audio.identity import Identity


@dataclass(frozen=True)
class FileAnalysis:
    """The result of reading one file. `analysis` and `models` are None if its audio was known already."""

    content_hash: str
    stamp: Stamp
    tags: Tags
    details: Details
    analysis: CachedAnalysis | None = None
    models: PartModels | None = None
    version: str | None = None
    """The version of the encoder that made the analysis, which on another machine may differ from ours."""
    warning: str | None = None
    """What is amiss with the file although it could be read, such as that it is cut short."""
    former: FormerReading | None = None
    """How a catalogue of format 1 knows the file, if it misread it."""

    @classmethod
    def of(cls, identity: "Identity") -> "FileAnalysis":
        """Make the result for a file that has been identified, without any analysis."""
        return cls(
            identity.content_hash,
            identity.stamp,
            identity.tags,
            identity.details,
            warning=identity.warning,
            former=identity.former,
        )


def analyse_file(
    path: str,
    method_name: str,
    known: Collection[str] = (),
    checkpoint: Callable[[float], None] | None = None,
    *,
    transfer: Transfer = AS_FOUND,
) -> FileAnalysis:
    """Analyse a file as `transfer` says that it is to be heard, unless its content hash is one of `known`.

    `checkpoint` is told the share read so far, and may wait or raise.
    """
    from vocalorg.audio.decoding import identify_content
    from vocalorg.library.analysis.programmes import analyse_programmes

    if known:
        reading = FileAnalysis.of(identify_content(path))
        if reading.content_hash in known:
            return reading
    encoder = encoder_with(method_name, model_for(method_name))
    identity, analysis = analyse_programmes(path, encoder, transfer, checkpoint)
    models = model_parts(analysis, encoder)
    return replace(FileAnalysis.of(identity), analysis=analysis, models=models, version=encoder.version)
