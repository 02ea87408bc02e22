"""Reading through libsndfile, for the few files that FFmpeg refuses."""

from collections.abc import Iterator

from vocalorg.audio.readers.chunks import CHUNK_SAMPLES, PREROLL, Chunk, as_float, new_digest
from vocalorg.audio.source import SourceFile

SIGNATURES = (b"RIFF", b"RF64", b"riff", b"FORM", b"caff", b"OggS", b".snd")
"""The first bytes of the files to offer libsndfile. It would search others for MP3, and print complaints."""


class SndfileReader:
    """Decodes a file with libsndfile, which does not show its packets, so the samples are hashed instead."""

    is_lossless = True

    def __init__(self, source: SourceFile) -> None:
        import soundfile

        source.seek(0)
        self.file = soundfile.SoundFile(source)
        self._digest = new_digest()
        self._digest.update(f"{self.file.samplerate} {self.file.channels}".encode())

    def chunks(self, start: float) -> Iterator[Chunk]:
        rate = self.file.samplerate
        try:
            position = self.file.seek(min(int(start * rate), self.file.frames)) if start else 0
            while len(samples := self.file.read(CHUNK_SAMPLES, dtype="float32", always_2d=True)):
                self._digest.update(samples.data)
                yield Chunk(position / rate, rate, as_float(samples.T))
                position += len(samples)
        except RuntimeError:
            # libsndfile cannot go on after damage, so the recording ends there.
            return

    def skim(self) -> None:
        for _ in self.chunks(0.0):
            pass

    def content_hash(self) -> str:
        return self._digest.hexdigest()

    def share_present(self) -> float:
        return 1.0


class FreeFormatReader(SndfileReader):
    """Decodes an MP3 whose frames do not state their bit rate, which FFmpeg cannot do.

    Its bytes are hashed, because the last bits of the decoded samples differ between processors.
    """

    is_lossless = False

    def __init__(self, source: SourceFile, first_frame: int) -> None:
        super().__init__(source)
        self._source, self._first_frame = source, first_frame

    def chunks(self, start: float) -> Iterator[Chunk]:
        return super().chunks(max(start - 2 * PREROLL, 0.0))

    def skim(self) -> None:
        """Do nothing, since `content_hash` reads the bytes itself."""

    def content_hash(self) -> str:
        digest = new_digest()
        for _, data in self._source.blocks(self._first_frame):
            digest.update(data)
        return digest.hexdigest()
