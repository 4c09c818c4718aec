"""`sg.train`: the whole method in one call."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls import losses
from lincls.regularizers import ElasticNet
from lincls.sample import require_both_classes
from lincls.sg.results import Fit
from lincls.sg.trainer import Trainer


def train(
    X: Any,
    y: ArrayLike,
    loss: Any = losses.logistic,
    regularizer: ElasticNet | None = None,
    *,
    epochs: int | None = None,
    init: Any = "zeros",
    order: Any = "shuffled",
    step: Any = "auto",
    stop: Any = None,
    max_steps: int | None = None,
    fit_intercept: bool = True,
    average: bool | int = False,
    forgetting: float | None = None,
    history: bool | str = False,
    sample_weight: ArrayLike | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    pos_label: Any = None,
    seed: int | np.random.Generator | None = 0,
    progress: bool = False,
) -> Fit:
    """Train a linear classifier by stochastic gradient.

    Each step takes one object and sets w := (1 − ηα₂)·w − η·𝓛′(M)·y·x, where M = y·f(x).

    Parameters
    ----------
    X : array, data frame or sparse matrix
        One row per object. C-ordered and CSR matrices of float32 or float64 are not copied, so a
        memory map stays on disk.
    y : array
        Labels −1/+1, 0/1 or booleans; any other pair with `pos_label`. For `losses.delta`, numbers.
    loss : Loss, str or callable
        One of `lincls.losses`, its name, or your own function of the margin.
    regularizer : L1, L2, ElasticNet or None
        The penalty.
    epochs : int or None
        The most passes over the sample: by default 20, or 1000 if there is a `stop` rule.
    init : str, Start, array or LinearModel
        The first weights; see `sg.starts`.
    order : str or Order
        Which object comes next; see `sg.orders`.
    step : str, float, callable or Step
        How far each step goes; see `sg.steps`.
    stop : str, Stop, list or None
        When to end early; see `sg.stopping`.
    max_steps : int or None
        The most steps.
    fit_intercept : bool
        If False the boundary passes through the origin, and one class is enough.
    average : bool or int
        Return the mean of the weights over all steps (True), or over those after this many.
    forgetting : float or None
        λ in the running estimate Q := (1 − λ)Q + λ𝓛. It is 1/ℓ if a rule or a history needs Q.
    history : bool or "epochs"
        Keep every step (True), or the last of each epoch, in ``fit.history``.
    sample_weight : array or None
        What each object counts for.
    class_weight : dict, "balanced" or None
        What each label counts for; "balanced" makes the classes count equally.
    pos_label : optional
        The positive label, unless the labels are −1/+1, 0/1 or booleans.
    seed : int, Generator or None
        The same seed gives the same run. None gives a new run each time.
    progress : bool
        Show a progress bar.

    Returns
    -------
    Fit
        The model, with an account of the run.

    Raises
    ------
    DivergenceError
        If the steps were too long and the weights ran away.

    Examples
    --------
    >>> from lincls import datasets, regularizers, sg
    >>> X, y = datasets.breast_cancer().standardized()
    >>> fit = sg.train(X, y, "hinge", regularizers.L2(1e-4), epochs=5)
    >>> bool((fit.predict(X) == y).mean() > 0.97)
    True
    """
    given = locals()
    trainer = Trainer(**{each.name: given[each.name] for each in fields(Trainer) if each.init})
    sample = trainer.sample(X, y, sample_weight)
    if fit_intercept:
        require_both_classes(sample)
    return trainer.guarded(trainer.run(sample, epochs, max_steps, progress), sample)
