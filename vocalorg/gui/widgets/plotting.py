"""pyqtgraph takes a third of a second to import, so a worker does that before the first plot is made."""

from importlib import import_module


def load_plotting() -> None:
    import_module("pyqtgraph")
