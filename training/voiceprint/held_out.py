"""How the shipped network 1 labels the unaccompanied voices and the backings that it never trained on."""

from pathlib import Path

import numpy as np

from training.voiceprint.banks import Bank
from vocalorg.methods.voiceprint import make_encoder
from vocalorg.timeline import KINDS, spans_of, total_length


def report(work: Path) -> None:
    """Print, for each kind of held-out audio, the share of its time that gets each kind of segment."""
    method = make_encoder()
    print("| Held out | Files | Minutes |", " | ".join(KINDS), "|")
    for name in ("speech", "singing", "accompaniment"):
        bank = Bank(work, name)
        found = [method.analyse([bank.read(n)]) for n, track in enumerate(bank.tracks) if track.held_out]
        seconds = np.array(
            [sum(total_length(spans_of(one.segments, kind)) for one in found) for kind in KINDS]
        )
        shares = " | ".join(f"{share:.1%}" for share in seconds / seconds.sum())
        print(f"| {name} | {len(found)} | {seconds.sum() / 60:.0f} | {shares} |")
