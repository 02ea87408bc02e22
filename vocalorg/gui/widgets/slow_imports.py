"""Imports that take too long for the window's thread, and which a worker does before they are needed."""

from importlib import import_module


def load_plotting() -> None:
    import_module("pyqtgraph")


def load_mapping() -> None:
    load_plotting()
    import_module("sklearn.manifold")
