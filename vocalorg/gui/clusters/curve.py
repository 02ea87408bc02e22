"""The curve that the number of clusters was chosen from."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from vocalorg.gui import theme
from vocalorg.gui.widgets.basics import Label, button
from vocalorg.gui.widgets.prompts import Dialog
from vocalorg.matching.space import Curve

MEASURES = {
    "BIC": (
        "Fit (BIC)",
        "Each number of clusters is scored by how well it fits the voices, less a penalty for every cluster. "
        "The usual setting takes the best score.",
    ),
    "Similarity": (
        "Chance needed to join",
        "Voices are joined, closest first, until the rest are too unlike. A steep stretch is a natural "
        "place to stop, since a stricter or looser limit gives nearly the same clusters.",
    ),
}


class CurveDialog(Dialog):
    """A plot of the measure from which the number of clusters was chosen."""

    def __init__(self, parent: QWidget, curve: Curve) -> None:
        super().__init__(parent, "Why this many clusters")
        colours, (axis, explanation) = theme.current(), MEASURES[curve.measure]
        self.plot = pg.PlotWidget(background=colours.base, enableMenu=False)
        self.plot.setAccessibleName(f"{axis}, by number of clusters")
        self.plot.setMinimumHeight(280)
        self.plot.setMouseEnabled(False, False)
        self.plot.hideButtons()
        self.plot.getPlotItem().setContentsMargins(6, 12, 12, 6)
        for side, text in (("bottom", "Clusters, counting each voice left alone as one"), ("left", axis)):
            self.plot.getAxis(side).enableAutoSIPrefix(False)
            self.plot.getAxis(side).setPen(colours.faint)
            self.plot.getAxis(side).setTextPen(colours.muted)
            self.plot.setLabel(side, text)
        self.plot.plot(
            np.asarray(curve.counts), curve.values, pen=pg.mkPen(colours.accent, width=2), antialias=True
        )
        self.plot.addLine(
            x=curve.chosen,
            pen=colours.text,
            label=f"now {curve.chosen:,}",
            labelOpts={"position": 0.06, "color": colours.text},
        )
        self.arrange(
            Label(explanation, wrap=True), self.plot, buttons=[button("Close", self.reject)], width=560
        )
