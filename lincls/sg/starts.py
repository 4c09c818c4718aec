"""Where the weights begin: the choices for ``init=``.

Each has a name for its default form: "zeros", "random", "correlation", "subsample" and
"multistart". An array of weights, or an earlier fit, starts from there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls._tuned.design import Design
from lincls.base import inputs
from lincls.model import LinearModel, Names, require_same_columns
from lincls.sample import Sample
from lincls.sg.progress import RandomStream

Rehearsal = Callable[..., tuple[LinearModel, float]]


class Start:
    """A way to choose the first weights. Subclass it to add your own.

    Examples
    --------
    >>> from lincls import sg
    >>> from lincls.model import LinearModel
    >>> class ClassMeans(sg.starts.Start):
    ...     def choose(self, sample, rng, rehearse):
    ...         positive = sample.targets > 0
    ...         return LinearModel(sample.X[positive].mean(0) - sample.X[~positive].mean(0), 0.0)
    >>> sg.train([[1, 2], [3, 1]], [1, -1], init=ClassMeans(), epochs=0).weights
    array([-2.,  1.])
    """

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        """Choose the model that the first step will correct.

        Parameters
        ----------
        sample : Sample
            The objects: their ``X``, ``targets`` and ``weights``.
        rng : like Generator
            Random numbers, with the methods of NumPy's generator.
        rehearse : callable
            ``rehearse(sample, start, **changes)`` makes a trial run with the same settings, other
            than the `changes`. It gives the final model and its objective.

        Returns
        -------
        LinearModel
            The start. Its intercept is dropped if the run has none.
        """
        raise NotImplementedError


@dataclass(frozen=True)
class Zeros(Start):
    """wⱼ = 0.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.train([[1, 2], [3, 1]], [1, -1], init="zeros", epochs=0).weights
    array([0., 0.])
    """

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        return LinearModel(np.zeros(sample.X.shape[1]), 0.0)


@dataclass(frozen=True, eq=False)
class At(Start):
    """The given weights and intercept.

    Parameters
    ----------
    weights : array
        One for each feature.
    intercept : float
        The first intercept.
    feature_names : tuple or None
        The columns that the weights belong to. A data frame with others is refused.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.train([[1, 2], [3, 1]], [1, -1], init=sg.starts.At([1, 2], 3), epochs=0).intercept
    3.0
    """

    weights: ArrayLike
    intercept: float = 0.0
    feature_names: Names = None

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        require_same_columns(self.feature_names, sample.feature_names)
        weights = inputs.real_vector(self.weights, "init")
        return LinearModel(weights, inputs.number(self.intercept, "intercept", -np.inf))


@dataclass(frozen=True)
class Random(Start):
    """Every weight, and the intercept, uniform in ±`spread`.

    Parameters
    ----------
    spread : float or None
        None means 1/(2n).

    Examples
    --------
    >>> from lincls import sg
    >>> fit = sg.train([[1, 2], [3, 1]], [1, -1], init="random", epochs=0)
    >>> bool(0 < abs(fit.weights).max() < 1 / 4)
    True
    """

    spread: float | None = None

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        width = sample.X.shape[1]
        spread = 1 / (2 * width) if self.spread is None else inputs.number(self.spread, "spread")
        drawn = rng.uniform(-spread, spread, width + 1)
        return LinearModel(drawn[1:], drawn[0].item())


@dataclass(frozen=True)
class Correlation(Start):
    """wⱼ = ⟨y, fⱼ⟩ / ⟨fⱼ, fⱼ⟩: the least-squares weights, if the features are orthogonal.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.train([[2, 1], [-2, 1]], [1, -1], init="correlation", epochs=0).weights
    array([0.5, 0. ])
    """

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        products = sample.X.T @ (sample.weights * sample.targets)
        squares = Design(sample.X).column_sums(sample.weights)[1]
        weights = np.divide(products, squares, out=np.zeros(len(squares)), where=squares > 0)
        return LinearModel(weights, np.average(sample.targets, weights=sample.weights).item())


@dataclass(frozen=True)
class Subsample(Start):
    """The result of shuffled training on some random objects.

    Parameters
    ----------
    size : int or None
        How many objects. None means a tenth of them.
    epochs : int
        How many passes to make over those.

    Examples
    --------
    >>> from lincls import sg
    >>> X, y = [[1], [2], [-1], [-2]], [1, 1, -1, -1]
    >>> sg.train(X, y, init=sg.starts.Subsample(3), epochs=0).weights > 0
    array([ True])
    """

    size: int | None = None
    epochs: int = 5

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        size = inputs.count(len(sample) // 10 + 2 if self.size is None else self.size, "size")
        part = sample.subset(rng.permutation(sample.objects())[:size])
        plain = {"epochs": self.epochs, "max_steps": None, "order": "shuffled", "stop": None}
        return rehearse(part, Zeros().choose(part, rng, rehearse), **plain)[0]


@dataclass(frozen=True)
class MultiStart(Start):
    """The best of several `Random` starts: the one whose whole run ends at the least objective.

    Parameters
    ----------
    tries : int
        How many starts.
    spread : float or None
        As in `Random`.

    Examples
    --------
    >>> from lincls import sg
    >>> X, y = [[1], [2], [-1], [-3], [4]], [1, 1, -1, -1, -1]
    >>> sg.train(X, y, "sigmoid", init=sg.starts.MultiStart(tries=8, spread=3)).predict(X)
    array([ 1,  1, -1, -1,  1])
    """

    tries: int = 5
    spread: float | None = None

    def choose(self, sample: Sample, rng: RandomStream, rehearse: Rehearsal) -> LinearModel:
        tries = range(inputs.count(self.tries, "tries"))
        drawn = [Random(self.spread).choose(sample, rng, rehearse) for _ in tries]
        return min(drawn, key=lambda start: rehearse(sample, start)[1])


BY_NAME: dict[str, Start] = {
    kind.__name__.lower(): kind() for kind in (Zeros, Random, Correlation, Subsample, MultiStart)
}


def resolve(init: Any) -> Start:
    """Find the start that ``init=`` stands for.

    Parameters
    ----------
    init : Start, str, LinearModel or array
        A start, the name of one, an earlier fit, or weights.

    Returns
    -------
    Start
        That start.

    Examples
    --------
    >>> from lincls import sg
    >>> sg.starts.resolve("random")
    Random(spread=None)
    """
    if isinstance(init, str):
        return inputs.choice(init, BY_NAME, "init")
    if isinstance(init, LinearModel):
        return At(init.weights, init.intercept, init.feature_names)
    return init if isinstance(init, Start) else At(init)
