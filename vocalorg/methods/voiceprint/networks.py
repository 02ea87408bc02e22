"""The two shipped networks, run on one core."""

import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vocalorg.arrays import FloatArray
from vocalorg.methods.voiceprint.inputs import WEIGHTS, embedder_views, separator_input

STEP = 4
"""Frames for each of the networks' outputs over time."""


def open_session(path: Path) -> Any:
    """Load an ONNX model to run on one core."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows has its own event tracing, which only this turns off
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Every recording ends in a chunk of another length, and each would keep a plan of its own.
    options.enable_mem_pattern = False
    # A model may name other files that hold its weights. They would be looked for in the current folder.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    options.log_severity_level = 4  # every failure is also raised
    return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])


class Networks:
    """Network 1, which finds the voice and masks the accompaniment, and network 2, which says whose it is."""

    def __init__(self, folder: Path) -> None:
        self._separator = open_session(folder / "separator.onnx")
        self._embedder = open_session(folder / "embedder.onnx")

    def separate(self, power: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The chances of a voice and of its being plain talk, (steps, 2); and a mask on amplitude."""
        activity, mask = self._separator.run(None, {"patches": separator_input(power)[np.newaxis]})
        return activity[0], mask[0]

    def embed(self, power: FloatArray, mask: FloatArray) -> tuple[FloatArray, FloatArray]:
        """For each step a vector, and its weight in a mean."""
        vectors, weights = self._embedder.run(None, {"patches": embedder_views(power, mask)})
        return vectors[0], weights[0, :, 0]


@cache
def shipped() -> Networks:
    return Networks(WEIGHTS)
