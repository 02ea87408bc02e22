"""The method's one set of thresholds. docs/model-card.md says what each was chosen on."""

from vocalorg.methods.protocol import Grades, Thresholds

THRESHOLDS = Thresholds(
    least_singing=2.0,
    score=Grades(possible=0.62, strong=0.76),
    naming=0.68,
    naming_growth=0.06,
    similarity=Grades(possible=0.55, strong=0.72),
    link=0.58,
    feedback=0.5,
)
