"""The method's one set of thresholds. docs/model-card.md says what each was chosen on."""

from vocalorg.methods.protocol import Grades, Thresholds

THRESHOLDS = Thresholds(
    least_singing=2.0,
    score=Grades(possible=0.55, strong=0.7),
    naming=0.62,
    naming_growth=0.06,
    similarity=Grades(possible=0.5, strong=0.7),
    link=0.5,
    feedback=0.5,
)
