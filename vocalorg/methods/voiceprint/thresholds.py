"""The method's one set of thresholds. docs/model-card.md says what each was chosen on."""

from vocalorg.methods.protocol import Grades, Thresholds

THRESHOLDS = Thresholds(
    least_singing=2.0,
    score=Grades(possible=0.4, strong=0.6),
    naming=0.45,
    naming_growth=0.08,
    similarity=Grades(possible=0.35, strong=0.55),
    link=0.35,
    feedback=0.0,
    smoothing=8.0,
)
