"""Which solver suits a search, and where it starts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lincls import losses
from lincls._tuned.design import Design
from lincls.optimum.dual import dual_coordinate_ascent
from lincls.optimum.hessian import price_of_cholesky
from lincls.optimum.multipliers import method_of_multipliers
from lincls.optimum.newton import local_descent, newtons_method
from lincls.optimum.risks import MarginRisk
from lincls.optimum.search import Search


def choose_solver(search: Search) -> Callable[[Search], None]:
    loss, Z = search.risk.loss, search.Z
    if not loss.is_convex:
        return local_descent
    if not loss.kinks:
        return newtons_method
    l2 = search.l2[: Z.width - search.has_intercept]
    # Under L1 a dense row is mostly idle features, which would shorten every step of the dual.
    is_svm = loss is losses.hinge and (l2 > 1e-100).all() and not (search.has_l1 and Z.is_dense)
    # Where Newton's steps are cheap, they win on the smallest samples, tall ones and mixed units.
    is_easy = 150 < Z.length < 100 * Z.width and l2.max() < 10 * l2.min()
    suits_dual = is_easy or price_of_cholesky(Z) > 20
    return dual_coordinate_ascent if is_svm and suits_dual else method_of_multipliers


def solve(search: Search) -> None:
    """Move the search to its optimum."""
    if (pilot := _pilot(search)) is not None:
        solve(pilot)
        scores = search.Z.times(pilot.weights)
        if not search.risk.loss.is_convex or search.risk(scores) < pilot.risk(0 * pilot.scores):
            search.weights, search.scores = pilot.weights, scores
    choose_solver(search)(search)
    if not search.gap(search.value) <= search.tol:  # It may have moved since its last proof.
        search.value = search.objective(search.weights, search.scores)


def _pilot(search: Search) -> Search | None:
    """An easier search that shows where to start, if there is need of one."""
    Z, risk = search.Z, search.risk
    if isinstance(risk, MarginRisk) and not risk.loss.is_convex:
        # Of its many minima, look for the one near a good rule.
        guide = MarginRisk(losses.logistic, risk.y, risk.shares)
        l2, start = search.l2 + 1e-4, 0 * search.weights
        return replace(
            search, risk=guide, l2=l2, has_intercept=False, weights=start, scores=0 * search.scores
        )
    # When objects far outnumber weights, a few of them show the way at little cost.
    count = max(Z.length // 16, 50 * Z.width, 1000)
    if search.weights.any() or 4 * count > Z.length or risk.loss.is_quadratic:
        return None
    rows = np.sort(np.random.default_rng(0).integers(Z.length, size=count))
    Z, risk, l2 = Design(Z.matrix[rows], Z.has_ones), risk.subset(rows), search.l2 + 0.1 / count
    return replace(
        search, Z=Z, risk=risk, l2=l2, has_intercept=False, scores=search.scores[..., rows], tol=0.1
    )
