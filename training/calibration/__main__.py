"""Fit the weights that turn one method's scores into chances, check its words, and write the shipped file.

The check leaves half of the singers of dev/records out of the fit and asks about those, then does the same
with the other half. dev/strangers and dev/songs are never fitted on. The shipped weights are fitted on
both halves.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from training.calibration import collections
from training.calibration.checking import Tally
from training.calibration.fitting import fit_calibration, use
from training.calibration.material import TABLES, Clip, analysed
from training.calibration.trials import Examined
from vocalorg.methods import METHODS, load_backend, load_encoder
from vocalorg.methods.solo_gmm import shipped
from vocalorg.methods.voiceprint import backend as voiceprint

RECORDS_WEIGHT = 4
"""dev/records counts so many times, since it is most like what users bring, and the other sets flatter."""
SHORT_CLIPS = (10, 30)
"""Every set is also tried as passages of these lengths in seconds."""


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.calibration", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds dev/ and train/")
    parser.add_argument("work", type=Path, help="a folder for the analyses; empty it when an encoder changes")
    parser.add_argument("--method", choices=METHODS, default="voiceprint")
    parser.add_argument("--speaker-model", type=Path, help="fit the weights for use with this ONNX file")
    parser.add_argument("--no-check", action="store_true", help="only fit the weights")
    parser.add_argument("--quick", action="store_true", help="fit on fewer collections, as suits solo-gmm")
    given = parser.parse_args()
    encoder = load_encoder(given.method, given.speaker_model)
    backend, label = load_backend(encoder), "speaker-model" if given.speaker_model else given.method
    sets = {
        name: analysed(given.corpus, name, encoder, given.work / f"{label}-{name}.pickle") for name in TABLES
    }
    whole = {name: collections.passages(sets[name], encoder) for name in TABLES}
    short = {
        name: collections.passages(sets[name], encoder, SHORT_CLIPS) for name in ("magnatune", "records")
    }
    if given.quick:
        short = {name: [] for name in short}
    tail = collections.some_singers(
        whole["fma"], 60 if given.quick else 200, np.random.default_rng(0), most=1
    )

    def examined(*groups: Sequence[Clip]) -> list[Examined]:
        return [Examined(clips, backend) for clips in groups if len(clips) > 1]

    def shapes(*groups: Sequence[Clip]) -> list[Examined]:
        return [
            one
            for clips in groups
            if clips
            for one in examined(clips, [*clips, *tail], *collections.samples(clips, tail))
        ]

    always = shapes(whole["magnatune"], short["magnatune"], whole["karaoke"]) + examined(
        *collections.strangers_only(tail)
    )
    records, strangers = whole["records"], whole["strangers"]
    if not given.no_check:
        tally, names = Tally(), sorted({clip.singer for clip in [*records, *strangers]})
        for held_out in (set(names[::2]), set(names[1::2])):
            halves = (
                [clip for clip in clips if clip.singer not in held_out]
                for clips in (records, short["records"])
            )
            fitted = fit_calibration(
                dict.fromkeys(always, 1.0) | dict.fromkeys(shapes(*halves), RECORDS_WEIGHT)
            )
            tests = {
                "`records`": examined(records),
                "`records` among the 200 `strangers`": examined([*records, *strangers]),
                "`records` as clips of 10 and 30 s": examined(short["records"]),
                "1 to 30 of its singers": examined(*collections.samples(records, strangers)),
                "2 to 20 `strangers`": examined(*collections.strangers_only(strangers)),
            }
            for kind, group in tests.items():
                use(fitted, group)
                for collection in group:
                    tally.add(kind, collection, about=held_out)
        (prolific,) = examined([*collections.prolific_singer(sets["songs"], encoder, 500), *strangers])
        use(fitted, [prolific])
        tally.add("One singer's 500 clips among `strangers`", prolific)
        print(tally.table())

    narrow, varied = fit_calibration(
        dict.fromkeys(always, 1.0) | dict.fromkeys(shapes(records, short["records"]), RECORDS_WEIGHT)
    )
    targets = {
        "voiceprint": voiceprint.CHANCES,
        "speaker-model": voiceprint.SPEAKER_CHANCES,
        "solo-gmm": shipped.CHANCES,
    }
    targets[label].write_text(
        json.dumps({"narrow": asdict(narrow), "varied": asdict(varied)}, indent=1) + "\n"
    )


if __name__ == "__main__":
    main()
