"""The method's one set of thresholds. docs/model-card.md says what each was chosen on."""

from vocalorg.methods.protocol import Grades, Thresholds

THRESHOLDS = Thresholds(
    score=Grades(possible=0.385, strong=0.62),
    naming=0.425,
    naming_growth=0.08,
    similarity=Grades(possible=0.35, strong=0.62),
    link=0.33,
    tight=0.43,
    feedback=0.0,
    smoothing=8.0,
)
