"""Solves Newton's equation Hd = r, where H = Zᵀ·diag(curvatures)·Z + diag(l2).

Conjugate gradients need only products with Z, but may need many. Cholesky's method has a fixed
price. So the first is tried until it has cost as much as the second, which then takes over. Its
factor is kept: while H changes little, it leads conjugate gradients there in a step or two.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from lincls._tuned.design import Design
from lincls.base.inputs import Floats
from lincls.optimum.risks import Derivatives

#: Beyond this many weights, H is never written out.
MOST_WEIGHTS = 4000
#: Rounding in H swamps a pivot that is below this share of its diagonal entry.
RELIABLE_PIVOT = 1e-10
MOST_PRODUCTS = 1000


class Goal(NamedTuple):
    """How closely a quadratic model is to be minimized."""

    #: The share of its gradient that may remain.
    accuracy: float
    #: A step that promises less than this may be the last, so it must also meet the `slack`.
    final: float
    #: The gradient that each weight may keep without spoiling the proof.
    slack: Floats


def price_of_cholesky(Z: Design) -> float:
    """In products with H. The terms are nanoseconds, roughly."""
    gram = Z.size**2 / Z.length / (40 if Z.is_dense else 1) + Z.size
    product = 20_000 + Z.size * (0.5 if Z.is_dense else 1.5) + 10 * Z.width
    return (gram + Z.width**3 / 60) / product if Z.width <= MOST_WEIGHTS else np.inf


class Cholesky:
    """H = RᵀR, after the least ridge that makes it so when features depend on one another."""

    def __init__(self, Z: Design, curvatures: Floats, l2: Floats) -> None:
        H = Z.gram(curvatures)
        diagonal = H.diagonal() + l2
        for ridge in (1e-14, 1e-11, 1e-8, 1e-4, 1):
            H.flat[:: len(H) + 1] = diagonal * (1 + ridge)
            self.R, has_failed = lapack.dpotrf(H.T)
            if not has_failed:
                break
        self.least_pivot = (self.R.diagonal() ** 2 / diagonal).min()

    def solve(self, right: Floats) -> Floats:
        return lapack.dpotrs(self.R, right)[0]


class Diagonal:
    """A rough H: the diagonal that it would have if the columns were centred."""

    def __init__(self, Z: Design, curvatures: Floats, l2: Floats) -> None:
        sums, squares = Z.column_sums(curvatures)
        self.means = Z.has_ones * sums / (squares[-1] + l2[-1])
        self.means[-1] = 0
        self.diagonal = (1 + 1e-12) * squares - self.means * sums + l2

    def solve(self, right: Floats) -> Floats:
        solution = (right - self.means * right[-1]) / self.diagonal
        solution[-1] -= self.means @ solution
        return solution


class Hessian:
    """With many classes, each has a block of H. The `factors` leave out how the blocks interact."""

    def __init__(self, Z: Design, derivatives: Derivatives, l2: Floats, factors: list[Cholesky]):
        self.Z, self.derivatives, self.l2 = Z, derivatives, l2
        #: Those of an earlier H, if there are any. `solve` renews them in place.
        self.factors = factors

    def solve(self, right: Floats, goal: Goal) -> Floats:
        parts = [(self.Z, part, self.l2) for part in np.atleast_2d(self.derivatives.curvatures)]
        patience = price_of_cholesky(self.Z) - 4 * (not self.factors)
        if patience >= 3 and all(old.least_pivot > RELIABLE_PIVOT for old in self.factors):
            guides: list[Any] = self.factors or [Diagonal(*part) for part in parts]
            most = patience * right.ndim  # Blocks would leave some products to be made anyway.
            solution, is_done = self._conjugate_gradients(right, guides, goal, most)
            if is_done or patience > MOST_PRODUCTS:
                return solution
        self.factors[:] = guides = [Cholesky(*part) for part in parts]
        least_pivot = min(factor.least_pivot for factor in self.factors)
        if right.ndim > 1:
            return self._conjugate_gradients(right, guides, goal, 200, 1e-37 / least_pivot)[0]
        if least_pivot > RELIABLE_PIVOT:
            return guides[0].solve(right)
        # Products with Z keep digits that were lost when H was written out.
        goal = goal._replace(accuracy=goal.accuracy / 1e4)
        return self._conjugate_gradients(right, guides, goal, 200, 1e-30 / least_pivot)[0]

    def _conjugate_gradients(
        self, right: Floats, guides: list[Any], goal: Goal, most: float, noise: float = 1e-32
    ) -> tuple[Floats, bool]:
        def precondition(residual: Floats) -> Floats:
            if residual.ndim == 1:
                return guides[0].solve(residual)
            rough = np.array([guide.solve(r) for guide, r in zip(guides, residual, strict=True)])
            return rough - rough.sum(axis=0) / len(rough)  # Softmax ignores a shift of all scores.

        solution, residual = np.zeros(right.shape), right.copy()
        direction = scaled = precondition(residual)
        size = first_size = np.vdot(residual, scaled)
        for _ in range(int(min(most, MOST_PRODUCTS))):
            bent = self.derivatives.hessian_times(self.Z, direction) + self.l2 * direction
            if not (curvature := np.vdot(direction, bent)) > 0:
                return solution, True
            solution += size / curvature * direction
            residual -= size / curvature * bent
            scaled, previous = precondition(residual), size
            size = np.vdot(residual, scaled)
            if size <= noise:  # Going on would magnify rounding where H is singular.
                return solution + (scaled if right.ndim == 1 and self.factors else 0), True
            if size <= goal.accuracy**2 * first_size and (
                np.vdot(right, solution) > goal.final or np.mean((residual / goal.slack) ** 2) <= 1
            ):
                return solution, True
            direction = scaled + size / previous * direction
        return solution, False
