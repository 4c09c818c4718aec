"""Finds the minimum of a penalized risk, which stochastic gradient only approaches, and proves it.

`search` has the proof, a duality gap, and `solvers` chooses who does the work. Mostly that is
`newton`, whose step comes from `hessian` or, under L1, from `lasso` and `coordinates`. A loss with
a kink goes through `multipliers`, and a support vector machine with many features through `dual`.
"""

import sys

from lincls import scaling
from lincls.optimum.endings import NoOptimumWarning, NotConvergedWarning, WildValueWarning

__all__ = ["NoOptimumWarning", "NotConvergedWarning", "WildValueWarning"]

sys.modules[f"{__name__}.scaling"] = scaling  # Estimators that 0.2.0 pickled look for it here.
