"""How far each step goes: the choices for ``step=``.

A number is a constant step, and a function of the step number t = 1, 2, ... is a schedule.
Names for the default forms: "auto", "1/t" and "steepest".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lincls.base import inputs
from lincls.base.inputs import Floats, Integers
from lincls.model import LinearModel
from lincls.sg.progress import Progress, RandomStream


class Step:
    """A way to choose η. Subclass it to add your own.

    Examples
    --------
    >>> from lincls import sg
    >>> class Root(sg.steps.Step):
    ...     def sizes(self, t, curvatures):
    ...         return t**-0.5
    >>> sg.train([[1], [-1]], [1, -1], step=Root(), epochs=2, history=True).history.steps.round(2)
    array([1.  , 0.71, 0.58, 0.5 ])
    """

    head_start: Any = None  # A number hands the choice to the kernel: see `Automatic`.

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        """Choose the coming steps.

        Parameters
        ----------
        t : array of int
            Their numbers, counted from 1 at the start of the run.
        curvatures : callable
            For a quadratic loss, ``curvatures()`` gives 𝓛″·‖x‖² of each step's object.

        Returns
        -------
        array
            η for each step.
        """
        raise NotImplementedError

    def after_epoch(self, progress: Progress, rng: RandomStream) -> LinearModel | None:
        """Move the weights in some other way.

        Parameters
        ----------
        progress : Progress
            The run so far.
        rng : like Generator
            This epoch's random numbers, with the methods of NumPy's generator.

        Returns
        -------
        LinearModel or None
            Where to go on from. None stays.
        """
        return None


@dataclass(frozen=True)
class Automatic(Step):
    """The default: a falling step that is stable whatever the scale of the data.

    The step is η = μ / mean‖x‖², as in normalized least mean squares, so it changes an average
    object's score by the same amount in any units. The mean is over the objects met so far, and
    one that is over 100 times as long as the others counts for little.

    The gain μ falls as t^−¾, which meets the Robbins–Monro conditions. It is raised to
    ½(‖w‖²·mean‖x‖² / Σ𝓛′²)^¾ where that is more: long weights need long steps, as in the "distance
    over gradients" of Ivgi, Hinder and Carmon (2023). Within an epoch it runs from up to twice this
    down towards zero, so that the epoch ends with little noise; the sequential order goes without
    that, so that chunks equal the whole. With weight decay η is at most 1/(α₂(t + 1)). The
    intercept's step grows with the intercept, which is large if the features are not centred. A
    step that would throw its own object's score far past the boundary is cut short.

    The result is never worse on the sample than both w = 0 and the start. If the last step leaves
    it so, it is projected to put the worst outliers on the boundary, and halved, until it is not.
    That takes all the objects, so chunks and `orders.Skip` go without it, as does Hebb's loss.

    It cannot help when features differ in scale from one another: standardize those first.

    Parameters
    ----------
    head_start : int
        Begin as if this many steps had been made, so as not to wreck a good start.

    Examples
    --------
    >>> import numpy as np
    >>> from lincls import sg
    >>> X, y = np.array([[-2], [-1], [1], [2]]), [-1, -1, 1, 1]
    >>> sg.train(X, y, "squared", epochs=500).weights.round(1)
    array([0.6])
    >>> sg.train(1000 * X, y, "squared", epochs=500).weights.round(4)
    array([0.0006])
    """

    head_start: int = 0

    def __post_init__(self) -> None:
        inputs.count(self.head_start, "head_start", 0)


@dataclass(frozen=True)
class Constant(Step):
    """The same step every time.

    Parameters
    ----------
    size : float
        η.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.train([[1], [-1]], [1, -1], step=0.5, epochs=1, history=True).history.steps
    array([0.5, 0.5])
    """

    size: float

    def __post_init__(self) -> None:
        inputs.number(self.size, "step", above=True)

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        return np.full(len(t), float(self.size))


@dataclass(frozen=True)
class RobbinsMonro(Step):
    """ηₜ = `first` / (1 + (t − 1) / `delay`)^`power`. The defaults give 1/t.

    Parameters
    ----------
    first : float
        η₁.
    power : float
        For ½ < `power` ≤ 1 the steps meet the Robbins–Monro conditions Σηₜ = ∞ and Σηₜ² < ∞.
    delay : float
        For about this many steps, η stays near `first`.

    Examples
    --------
    >>> from lincls import sg
    >>> step = sg.steps.RobbinsMonro(6)
    >>> sg.train([[1], [-1]], [1, -1], step=step, epochs=2, history=True).history.steps
    array([6. , 3. , 2. , 1.5])
    """

    first: float = 1.0
    power: float = 1.0
    delay: float = 1.0

    def __post_init__(self) -> None:
        inputs.number(self.first, "first", above=True)
        inputs.number(self.power, "power")
        inputs.number(self.delay, "delay", above=True)

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        return self.first / (1 + (t - 1) / self.delay) ** self.power


@dataclass(frozen=True)
class Schedule(Step):
    """ηₜ = ``formula(t)``.

    Parameters
    ----------
    formula : callable
        Your own function of one step number.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.train([[1], [-1]], [1, -1], step=lambda t: 2.0**-t, epochs=1, history=True).history.steps
    array([0.5 , 0.25])
    """

    formula: Callable[[int], float]

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        return np.fromiter(map(self.formula, t.tolist()), np.float64, len(t))


@dataclass(frozen=True)
class Steepest(Step):
    """The step that takes this object's quadratic loss to its minimum: η = 1 / (𝓛″·‖x‖²).

    That is ‖x‖⁻² for the delta rule and half of it for (1 − M)². The constant feature counts in x.

    Examples
    --------
    >>> from lincls import losses, sg
    >>> sg.train([[1, 2]], [7.0], losses.delta, step="steepest", epochs=1).predict([[1, 2]])
    array([7.])
    """

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        second = curvatures()
        return np.divide(1, second, out=np.zeros(len(t)), where=second > 0)


@dataclass(frozen=True)
class WithJumps(Step):
    """Another step, and after each epoch some random jumps to get out of local minima.

    A jump is kept only if it lowers the objective.

    Parameters
    ----------
    step : str, float, callable or Step
        The step between jumps.
    size : float
        The deviation of the normal noise that a jump adds to every weight and the intercept.
    trials : int
        How many jumps to try after each epoch.

    Examples
    --------
    >>> from lincls import sg
    >>> X, y = [[1], [2], [-1], [-2]], [1, 1, -1, -1]
    >>> stuck = dict(loss="sigmoid", init=[-30])
    >>> sg.train(X, y, **stuck).predict(X)
    array([-1, -1,  1,  1])
    >>> sg.train(X, y, **stuck, step=sg.steps.WithJumps(size=40)).predict(X)
    array([ 1,  1, -1, -1])
    """

    step: Any = "auto"
    size: float = 1.0
    trials: int = 5

    @property
    def head_start(self) -> Any:
        return resolve(self.step).head_start

    def sizes(self, t: Integers, curvatures: Callable[[], Floats]) -> Floats:
        return resolve(self.step).sizes(t, curvatures)

    def after_epoch(self, progress: Progress, rng: RandomStream) -> LinearModel | None:
        size = inputs.number(self.size, "size", above=True)
        start = here = progress.latest()
        least = progress.objective(here)
        for _ in range(inputs.count(self.trials, "trials")):
            jump = rng.normal(scale=size, size=len(here.weights) + 1)
            intercept = here.intercept + jump[0] * progress.fit_intercept
            there = LinearModel(here.weights + jump[1:], intercept)
            if (objective := progress.objective(there)) < least:
                here, least = there, objective
        return None if here is start else here


BY_NAME: dict[str, Step] = {"auto": Automatic(), "1/t": RobbinsMonro(), "steepest": Steepest()}


def resolve(step: Any) -> Step:
    """Find the step that ``step=`` stands for.

    Parameters
    ----------
    step : Step, str, float or callable
        A step, the name of one, a constant size, or a function of t.

    Returns
    -------
    Step
        That step.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.steps.resolve(0.1)
    Constant(size=0.1)
    """
    if isinstance(step, str):
        return inputs.choice(step, BY_NAME, "step")
    if isinstance(step, Step):
        return step
    return Schedule(step) if callable(step) else Constant(step)
