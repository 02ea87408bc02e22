"""Make a large library by perturbing real voice models. It serves for time and memory only.

Its files are hard links to the dev clips, so they can be scanned, drawn and played. Singers have a long
tail: most have one or two recordings, and a few have hundreds.
"""

import hashlib
import os
import shutil
from pathlib import Path

import numpy as np

from benchmarks.corpus import clips, parser
from vocalorg import Library
from vocalorg.arrays import unit
from vocalorg.library import State
from vocalorg.library.analysis.part_models import ModelledPart, PartModels
from vocalorg.library.decisions import naming
from vocalorg.library.storage.fingerprints import Fingerprinted, Fingerprints
from vocalorg.matching.copies import SIGNATURE_BYTES
from vocalorg.methods import DEFAULT_METHOD, METHODS
from vocalorg.methods.solo_gmm.parts import models_of

FILES_IN_A_FOLDER = 40
NAMED_SHARE = 0.2


def singers_of(count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a singer's number for each of `count` recordings, so that a few singers have very many."""
    sizes = np.minimum(rng.zipf(1.9, count), max(2, count // 100))
    return rng.permutation(np.repeat(np.arange(count), sizes)[:count])


def perturbed(real: np.ndarray, singers: np.ndarray, method: str, rng: np.random.Generator) -> np.ndarray:
    """Return a made-up voice for each recording: a real one, moved at random."""
    voices = real[singers % len(real)]
    if method != "voiceprint":
        models = models_of(voices)  # views of the rows, whose packed frames stay as they are
        models.means[:] += 0.05 * rng.standard_normal(models.means.shape, np.float32)
        return voices
    own = unit(rng.standard_normal((singers.max() + 1, real.shape[1]), np.float32))[singers]
    return unit(unit(voices + 1.5 * own) + 0.6 * unit(rng.standard_normal(voices.shape, np.float32)))


def make(corpus: Path, folder: Path, count: int, method: str = DEFAULT_METHOD) -> Path:
    """Fill `folder` with `share` and `library`, unless that has been done, and return the library."""
    folder, rng = folder.resolve(), np.random.default_rng(count)
    if (folder / "library").exists():
        return folder / "library"
    sources = folder.parent / "sources"
    sources.mkdir(parents=True, exist_ok=True)
    for clip in clips(corpus, "magnatune"):
        if not (sources / clip.path.name).exists():
            shutil.copyfile(clip.path, sources / clip.path.name)
    with Library(folder.parent / f"sources-{method}") as small, Library(folder / "library") as library:
        small.add(sources, method=method)
        real = [recording for recording in small.snapshot().recordings.values() if len(recording.parts) == 1]
        singers = singers_of(count, rng)
        voices = perturbed(
            np.array([np.frombuffer(r.parts[0].voice, "<f4") for r in real]), singers, method, rng
        )
        library.use_method(method)
        library.snapshot()
        cache, rows, part_models, prints = library._store.cache, [], [], []
        for number, (singer, voice) in enumerate(zip(singers, voices)):
            source, key = real[singer % len(real)], hashlib.sha256(b"%d" % number).hexdigest()[:32]
            path = folder / "share" / f"box {number // FILES_IN_A_FOLDER:04}" / f"transfer {number:05}.opus"
            analysis = small._store.cache.path_of(source.content_hash)
            for old, new in ((source.path, path), (analysis, cache.path_of(key))):
                new.parent.mkdir(parents=True, exist_ok=True)
                os.link(old, new)
            part = source.parts[0]
            drawn = PartModels(
                source.sung,
                (ModelledPart(part.start, part.end, part.sung, part.sample, 0),),
                (voice.tobytes(),),
            )
            part_models.append((key, "", drawn))
            prints.append(Fingerprinted(key, rng.bytes(SIGNATURE_BYTES), {"bands": np.zeros(0, np.uint8)}))
            rows.append((key, source.duration, os.fsencode(path.relative_to(folder / "share"))))
        cache.save_part_models(part_models)
        Fingerprints(library.folder).save(prints)
        library.scan(folder / "share")
        with library._store.catalogue.writing() as db:
            for key, duration, path in rows:
                query = "INSERT INTO recordings (content_hash, duration) VALUES (?, ?)"
                recording = db.execute(query, (key, duration)).lastrowid
                db.execute("INSERT INTO compared VALUES (?)", (recording,))
                query = "UPDATE locations SET recording = ?, unread = 0 "
                db.execute(query + "WHERE folder = 1 AND path = ? AND NOT replaced", (recording, path))
        name_some(library, singers)
    return folder / "library"


def mark_unchanged(folder: Path) -> None:
    """Store the files' present status times. Each new hard link changes them, and a scan would then re-
    read."""
    with Library(folder) as library:
        times = [
            (os.stat(location.path).st_ctime_ns, key) for key, location in library.snapshot().entries.items()
        ]
        with library._store.catalogue.writing() as db:
            db.executemany("UPDATE locations SET ctime_ns = ? WHERE id = ?", times)


def name_some(library: Library, singers: np.ndarray) -> None:
    """Name half the recordings of a fifth of the singers, as one action."""
    parts, named = library.snapshot().parts, {}
    for row in np.flatnonzero(singers < NAMED_SHARE * singers.max()):
        named.setdefault(singers[row], []).append(parts[row])
    with library.history.edit() as edit:
        for singer, theirs in named.items():
            naming.name(edit, theirs[: (len(theirs) + 1) // 2], edit.singer(f"Made-up singer {singer}"))
        edit.label = "Name a fifth of the singers"


def accept_clusters(library: Library) -> None:
    """Give every cluster's sure members a name, unheard, as one action."""
    clusters = library.clusters.find().clusters
    with library.history.edit() as edit:
        for cluster in clusters:
            parts = [part for part in cluster.members[: cluster.sure] if not part.names]
            singer = edit.singer(cluster.singer or f"Made-up cluster {cluster.number}")
            naming.name(edit, parts, singer, State.ACCEPTED)
        edit.label = "Name every cluster"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("folder", type=Path)
    options.add_argument("count", type=int)
    options.add_argument("--method", choices=list(METHODS), default=DEFAULT_METHOD)
    given = options.parse_args()
    print(make(given.corpus, given.folder, given.count, given.method))


if __name__ == "__main__":
    main()
