"""A training sample, checked and in the form that the kernel takes."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lincls._tuned.compiling import inner_loop
from lincls._tuned.design import Design
from lincls._tuned.rows import measure, row, write_scores
from lincls.base import inputs, matrix
from lincls.base.inputs import Floats, Integers
from lincls.base.matrix import Matrix
from lincls.losses import Loss, TargetLoss
from lincls.model import LinearModel, Names, column_names
from lincls.regularizers import ElasticNet

#: Stands for an array that the kernel should do without.
UNUSED = np.empty(0)


@dataclass(eq=False)
class Sample:
    """Objects, their targets (±1 for a loss of the margin), and what each one counts for."""

    X: Matrix
    targets: Floats
    costs: Floats
    #: The rows that take part; None for all. An object of weight zero is as good as absent.
    pool: Integers | None = None
    labels: tuple[Any, Any] | None = None
    feature_names: Names = None

    def __post_init__(self) -> None:
        self.rows = matrix.rows(self.X)

    def __len__(self) -> int:
        return len(self.targets if self.pool is None else self.pool)

    @property
    def weights(self) -> Floats:
        """What every row counts for."""
        return self.costs if len(self.costs) else np.ones(len(self.targets))

    @cached_property
    def digest(self) -> tuple[int, ...]:
        """A checksum, to tell these objects from others."""
        parts = self.targets, *(part for part in self.rows[:3] if part is not None)
        return tuple(zlib.crc32(part.data) for part in parts)

    def objects(self, places: Any = None) -> Integers:
        """Row numbers of the objects that take part, or of those at `places` among them."""
        places = np.arange(len(self)) if places is None else places
        return places if self.pool is None else self.pool[places]

    def judged(self) -> Integers:
        """The picks that the risk is the mean over."""
        return self.objects()

    def features(self, picks: Integers) -> Matrix:
        """The vectors that steps on `picks` would add to the weights."""
        return self.X[picks]

    def curvatures(self, picks: Integers, loss: Loss, fit_intercept: bool) -> Floats:
        """The second derivative of each pick's loss along its gradient: 𝓛″·‖x‖²."""
        if not loss.is_quadratic:
            raise ValueError(f"the step needs a quadratic loss, but the 𝓛″ of {loss!r} varies")
        squares = Design(self.features(picks)).squared_lengths() + fit_intercept
        return loss.bend * squares * (self.costs[picks] if len(self.costs) else 1)

    def for_kernel(self, picks: Integers) -> tuple[Any, Integers]:
        return (self.rows, self.targets, self.costs), picks

    def subset(self, picks: Integers) -> "Sample":
        costs = self.costs[picks] if len(self.costs) else UNUSED
        X = matrix.rows_of(self.X, picks)
        return Sample(X, self.targets[picks], costs, None, self.labels, self.feature_names)

    def taking_part(self, values: Floats) -> Floats:
        """Those of `values`, one for each row, that belong to objects which take part."""
        return values if self.pool is None else values[self.pool]

    def scored(self, model: LinearModel) -> tuple[Floats, Floats]:
        """Scores and targets."""
        scores = np.empty(len(self.targets))
        write_scores(self.rows, model.weights.reshape(self.rows.width), model.intercept, scores)
        return self.taking_part(scores), self.taking_part(self.targets)

    def is_separated(self, loss: Loss, model: LinearModel) -> bool:
        """Whether every margin is positive, or for 0/1 targets every answer right."""
        rule = model.weights.reshape(self.rows.width), model.intercept
        return _is_separated(self.rows, self.targets, self.costs, *rule, loss.arguments > 1)

    def losses(self, loss: Loss, model: LinearModel) -> Floats:
        """The loss of each object that takes part."""
        scores, targets = self.scored(model)
        return loss(scores, targets) if isinstance(loss, TargetLoss) else loss(scores * targets)

    @np.errstate(over="ignore", invalid="ignore")  # A diverged model has an infinite risk.
    def risk(self, loss: Loss, model: LinearModel) -> float:
        """The weighted mean loss."""
        values = self.losses(loss, model)
        if len(self.costs):
            return float(np.average(values, weights=self.taking_part(self.costs)))
        return values.sum().item() / len(values)

    def risk_at_zero(self, loss: Loss) -> float:
        """The risk of w = 0."""
        zero = LinearModel(np.zeros(self.X.shape[1]), 0.0)
        return self.risk(loss, zero) if isinstance(loss, TargetLoss) else loss(0.0)

    def objective(self, loss: Loss, regularizer: ElasticNet | None, model: LinearModel) -> float:
        """The risk plus the penalty."""
        return self.risk(loss, model) + (regularizer(model.weights) if regularizer else 0.0)


@inner_loop
def _is_separated(rows: Any, y: Floats, costs: Floats, w: Floats, b: float, binary: bool) -> bool:
    """It is asked after every epoch, so it stops at the first error."""
    for i in range(len(y)):
        score = measure(*row(rows, i), w)[0] + b
        is_right = (score >= 0) == y[i] if binary else score * y[i] > 0
        if not is_right and (len(costs) == 0 or costs[i] > 0):
            return False
    return True


def checked_sample(
    X: Any,
    y: ArrayLike,
    loss: Loss,
    sample_weight: ArrayLike | None = None,
    class_weight: Mapping[Any, float] | str | None = None,
    pos_label: Any = None,
) -> Sample:
    """Check what the user gave, and build a `Sample` that shares the memory of X."""
    inputs.refuse_misaligned(X=X, y=y, sample_weight=sample_weight)
    names, X = column_names(X), matrix.checked(X)
    length = X.shape[0]
    if isinstance(loss, TargetLoss) and not loss.binary:
        if class_weight is not None:
            raise ValueError(f"class_weight needs classes, but {loss!r} takes real targets")
        targets: Any = inputs.real_vector(y, "y", length).copy()
        labels = None
    else:
        positive = inputs.positives(y, length, pos_label)
        labels = inputs.label_pair(y, positive)
        targets = 1.0 * positive if isinstance(loss, TargetLoss) else 2.0 * positive - 1
    return weighted(X, targets, labels, names, sample_weight, class_weight)


def weighted(
    X: Matrix, targets: Floats, labels: Any, names: Names, sample_weight: Any, class_weight: Any
) -> Sample:
    """A sample in which each object counts for its own weight times that of its class."""
    length = len(targets)
    costs = UNUSED if sample_weight is None else inputs.object_weights(sample_weight, length).copy()
    if class_weight is not None:
        classes = np.maximum(targets, 0).astype(np.intp)
        costs = inputs.with_class_weights(costs, class_weight, classes, labels)
    if len(costs) and costs.max() > np.finfo(np.float64).max / length:
        raise ValueError("the weights are too large to add up; divide them by a constant")
    pool = None if costs.all() else np.flatnonzero(costs)
    return Sample(X, targets, costs, pool, labels, names)


def joined_labels(known: Any, new: Any) -> tuple[Any, Any] | None:
    """The negative and the positive label of two chunks, either of which may lack a class."""
    if known is None or new is None:
        return new
    for old, label in zip(known, new, strict=True):
        if old is not None and label is not None and old != label:
            raise ValueError(f"y holds a third label, {label}, where earlier objects had {old}")
    return tuple(label if old is None else old for old, label in zip(known, new, strict=True))


def require_both_classes(sample: Sample) -> None:
    """Raise if the objects that take part are all of one class."""
    if sample.labels is not None:
        positive = sample.taking_part(sample.targets) > 0
        inputs.require_both_classes(positive, weighted=sample.pool is not None)
