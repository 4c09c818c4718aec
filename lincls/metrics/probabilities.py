"""Metrics of predicted probabilities. Both are least, on average, for the true ones."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls.ranking import checks


def log_loss(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean of −ln p, where p is the probability that was given to the true class.

    Parameters
    ----------
    y : array-like
        The labels. Not every class need occur.
    probability : array-like
        The probability that each object is positive, or a table with one column for each class,
        such as ``predict_proba`` gives.
    classes : array-like, optional
        The classes of a table's columns, such as ``model.classes_``. By default they are a data
        frame's column names, if those are labels of y, and otherwise the sorted labels.
    pos_label : label, optional
        The class of a single column. Labels −1/+1, 0/1 and booleans do not need it.
    sample_weight : array-like, optional
        How much each object counts. An object of weight zero is left out.

    Returns
    -------
    float
        At least 0. Nothing is clipped, so it is infinite if a true class was given probability 0.

    Examples
    --------
    >>> from lincls import metrics
    >>> round(metrics.log_loss([1, 0], [0.5, 0.5]), 4)
    0.6931
    >>> table = [[0.5, 0.3, 0.2], [0.25, 0.5, 0.25]]
    >>> round(metrics.log_loss(["a", "c"], table, classes=["a", "b", "c"]), 4)
    1.0397
    """
    truth, p, weights = _outcomes(y, probability, classes, pos_label, sample_weight)
    given = p[truth] if p.ndim == 2 else np.abs(p - ~truth)  # p for a positive, and else 1 − p.
    with np.errstate(divide="ignore"):
        return 0.0 - float(np.average(np.log(given), weights=weights))


def brier(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    classes: ArrayLike | None = None,
    pos_label: Any = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The Brier score: the mean of (p − 1)² over the positives and p² over the negatives.

    With three classes or more, each object adds these squares for every class.

    Parameters
    ----------
    y : array-like
        The labels. Not every class need occur.
    probability : array-like
        The probability that each object is positive, or a table with one column for each class,
        such as ``predict_proba`` gives.
    classes : array-like, optional
        The classes of a table's columns, such as ``model.classes_``. By default they are a data
        frame's column names, if those are labels of y, and otherwise the sorted labels.
    pos_label : label, optional
        The class of a single column. Labels −1/+1, 0/1 and booleans do not need it.
    sample_weight : array-like, optional
        How much each object counts. An object of weight zero is left out.

    Returns
    -------
    float
        From 0 to 1 for two classes, in one column or two, and from 0 to 2 for more.

    Examples
    --------
    >>> from lincls import metrics
    >>> metrics.brier([1, 0], [0.5, 0.0])
    0.125
    """
    truth, p, weights = _outcomes(y, probability, classes, pos_label, sample_weight)
    by_class = np.average(np.square(p - truth), weights=weights, axis=0)
    return float(by_class.sum() if by_class.size > 2 else by_class.mean())


def _outcomes(y: Any, p: Any, classes: Any, pos_label: Any, sample_weight: Any) -> checks.Objects:
    """Whether each predicted event came true, its probability, and the weights of the objects."""
    if np.ndim(p) != 2 or np.shape(p)[1] < 2:
        return checks.binary(y, p, pos_label, sample_weight, checks.probabilities)
    labels, table, weights = checks.objects(y, p, sample_weight, _checked_table)
    if classes is None:
        names, classes = list(getattr(p, "columns", ())), np.unique(y)
        classes = names if set(names) >= set(classes.tolist()) else classes
    classes = np.asarray(classes)
    if classes.shape != table.shape[1:]:
        raise ValueError(
            f"probability has {table.shape[1]} columns, but the classes are {classes}: "
            "give one for each column, as in classes=model.classes_"
        )
    truth = labels[:, None] == classes
    if (unnamed := np.einsum("ik->i", truth, dtype=int) != 1).any():
        raise ValueError(f"y's label {labels[unnamed].item(0)!r} must be in {classes} exactly once")
    return truth, table, weights


def _checked_table(p: Any) -> Any:
    table = np.asarray(p, dtype=np.float64)
    right = (np.abs(np.einsum("ik->i", table) - 1) <= 1e-3) & ~np.einsum("ik->i", table < 0)
    if not right[row := right.argmin()]:
        raise ValueError(f"row {row} must hold probabilities that sum to 1, but is {table[row]}")
    return table
