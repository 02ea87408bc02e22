"""How far to trust the method, measured on recordings whose singers are known.

evaluation = evaluate(library)
write_report(library, evaluation, "accuracy.html")
"""

from vocalorg.evaluation.evaluating import Evaluation, evaluate
from vocalorg.evaluation.report import write_report
from vocalorg.evaluation.wording import Headline, headlines

__all__ = ["Evaluation", "Headline", "evaluate", "headlines", "write_report"]
