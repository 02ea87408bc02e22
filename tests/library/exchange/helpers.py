import csv
import shutil

import soundfile as sf

from vocalorg.library import Passage, exchange
from vocalorg.timeline import SegmentKind


def sheet(path, *rows, header="file,singer"):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def edited(path, change):
    """The sheet after a person has changed its rows in place."""
    rows = rows_of(path)
    change(rows)
    return sheet(path, *(row.values() for row in rows), header=",".join(rows[0]))


def take(library, path, *, replace=False, **options):
    return exchange.apply(library, exchange.preview(library, path, **options), replace=replace)


def verdicts(seen):
    return [row.verdict for row in sorted(seen.rows, key=lambda row: row.line)]


def decisions(library):
    """Everything decided, in terms that do not depend on the library's own numbering."""
    snapshot = library.snapshot()
    singers = {key: (singer.uid, singer.name, singer.notes) for key, singer in snapshot.singers.items()}
    return {
        recording.content_hash: [
            (d.kind, d.start, d.end, d.value, singers.get(d.singer), d.who, d.when)
            for d in recording.decisions
        ]
        for recording in snapshot.recordings.values()
        if recording.decisions
    }


def whole(library, path):
    return library.snapshot().recording_at(path).whole


def passage(library, path, start, end):
    return Passage(start, end, whole(library, path).recording)


def spans(library, path):
    snapshot = library.snapshot()
    return [(round(p.start), round(p.end), snapshot.labels(p)) for p in snapshot.recording_at(path).parts]


def halved(library, path):
    """A song made into two parts by hand, whatever the method hears."""
    library.corrections.mark(whole(library, path), SegmentKind.VOCAL)
    library.corrections.split(whole(library, path), 10.0)
    return library.snapshot().recording_at(path).parts


def copy_as(library, source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    library.add(target)
    return target


def renamed(library, source, name):
    target = source.rename(source.with_name(name))
    library.add()
    return target


def retag(path, artist):
    samples, rate = sf.read(path, dtype="int16")
    with sf.SoundFile(path, "w", rate, 1, "PCM_16") as file:
        file.artist = artist
        file.write(samples)


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def said_in(library):
    """The singers, the decisions, and what each part and item shows, whatever their order and numbering."""
    snapshot = library.snapshot()
    uids = {key: singer.uid for key, singer in snapshot.singers.items()}
    singers = {s.uid: (s.name, s.notes, set(s.spellings), s.authority) for s in snapshot.singers.values()}
    parts = {
        (recording.content_hash, part.start, part.end): {(uids[d.singer], d.value) for d in part.names}
        for recording in snapshot.recordings.values()
        for part in recording.parts
    }
    return singers, {key: sorted(said, key=repr) for key, said in decisions(library).items()}, parts
