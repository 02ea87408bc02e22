"""The limit that analysis is held to: PyAV to mono at 16 kHz and nothing else, a process on each core."""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av


def decode(path: Path) -> int:
    """Decode a file to mono at 16 kHz, and return its count of samples."""
    resampler = av.AudioResampler("flt", "mono", 16000)
    with av.open(str(path)) as file:
        return sum(
            out.to_ndarray().size for frame in file.decode(audio=0) for out in resampler.resample(frame)
        )


if __name__ == "__main__":
    with ProcessPoolExecutor(int(sys.argv[2])) as cores:
        print(sum(cores.map(decode, sorted(Path(sys.argv[1]).iterdir()))) / 16000)
