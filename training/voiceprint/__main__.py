"""Train the voiceprint method's networks and write the files that ship. Run it again to resume."""

import argparse
from pathlib import Path

import numpy as np
import torch

from training.voiceprint import banks, embedder, export, held_out, records, separated, separator, sung_speech
from training.voiceprint.fitting import Stage, fit
from vocalorg.audio.features import mel_filters
from vocalorg.methods.voiceprint.inputs import BANDS, FFT_SIZE, LOWEST_HZ, WEIGHTS

SEPARATOR_1 = Stage("separator-1", None, 2500, (3e-3, 3e-3), workers=1)
SEPARATOR_2 = Stage("separator-2", SEPARATOR_1, 3400, (2.5e-3, 2.068e-3), workers=1)
SEPARATOR_3 = Stage("separator-3", SEPARATOR_2, 4500, (2.5e-3, 2.5e-3), workers=2)
SEPARATOR_4 = Stage("separator-4", SEPARATOR_3, 7000, (2.5e-3, 5.645e-4), workers=2)
EMBEDDER_1 = Stage("embedder-1", None, 1300, (5e-3, 4.675e-3), workers=3)
EMBEDDER_2 = Stage("embedder-2", EMBEDDER_1, 2400, (5e-3, 5e-3), workers=6)
EMBEDDER_3 = Stage("embedder-3", EMBEDDER_2, 6000, (5e-3, 2e-4), workers=6)


def prepare(corpus: Path, games: Path, work: Path) -> None:
    """Decode the training audio into banks in `work`, and derive the sung speech and the interludes."""
    work.mkdir(parents=True, exist_ok=True)
    np.save(WEIGHTS / "mel-filters.npy", mel_filters(size=FFT_SIZE, bands=BANDS, lowest=LOWEST_HZ))
    banks.decode(corpus, games, work)
    banks.write_bank(work, "sung-speech", sung_speech.sung_tracks(banks.Bank(work, "speech"), seed=0))
    banks.write_bank(work, "interludes", records.interludes(records.labelled_mixes(corpus, work)))


def train(corpus: Path, work: Path) -> None:
    """Run every unfinished stage of network 1 (the separator), and then of network 2 (the embedder)."""
    for stage, uses in ((SEPARATOR_1, 3), (SEPARATOR_2, 1.5), (SEPARATOR_3, 1.5), (SEPARATOR_4, 1.5)):
        fit(separator.training_task(corpus, work, uses=uses), stage, work)
    mixes, early = records.labelled_mixes(corpus, work), separator.trained(SEPARATOR_1.checkpoint(work))
    banks.write_bank(work, "separated", separated.separated_tracks(mixes, early))
    # Network 2 learns from early masks, so that the two networks can be trained side by side.
    for stage, masks, transposed in (
        (EMBEDDER_1, SEPARATOR_1, False),
        (EMBEDDER_2, SEPARATOR_2, False),
        (EMBEDDER_3, SEPARATOR_3, True),
    ):
        fit(embedder.training_task(work, masks.checkpoint(work), transposed=transposed), stage, work)


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.voiceprint", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds train/")
    parser.add_argument("games", type=Path, help="the folder into which Debian's game music is unpacked")
    parser.add_argument("work", type=Path, help="a folder for decoded audio and checkpoints, about 4 GB")
    given = parser.parse_args()
    corpus, work = given.corpus, given.work
    torch.set_num_threads(1)
    prepare(corpus, given.games, work)
    train(corpus, work)
    first, second = (
        separator.trained(SEPARATOR_4.checkpoint(work)),
        embedder.trained(EMBEDDER_3.checkpoint(work)),
    )
    export.export(corpus, work, first, second, WEIGHTS)
    held_out.report(work)


if __name__ == "__main__":
    main()
