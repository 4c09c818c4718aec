"""`LinearClassifier`: one penalty, fitted to the optimum or chunk by chunk."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lincls import losses, regularizers
from lincls._tuned.threads import own_threads
from lincls.estimator import streaming
from lincls.estimator.common import Classifier, all_or_nothing
from lincls.model import LinearModel
from lincls.optimum.problem import TOLERANCE, Problem, require_all_classes
from lincls.scaling import Scaling


class LinearClassifier(Classifier):
    """A linear classifier that reaches its optimum with no tuning, and proves it.

    `fit` minimizes the weighted mean loss plus α·(r‖w‖₁ + (1 − r)‖w‖²/2), with a free intercept.
    It stops when a duality gap shows that the objective is within `tol` of the least. Weights that
    L1 removes are exactly zero. With more than two classes, "logistic" is softmax, and any other
    loss sets each class against the rest.

    Two losses have no such optimum. "sigmoid" is not convex, and gives the local minimum reached
    from the logistic solution. "hebb" is least at w = 0, so it gives the perceptron instead, with
    no penalty: the first weights with no errors, or else their average over 100 epochs.

    Parameters
    ----------
    loss : str or Loss
        "logistic", "hinge", "squared", "exponential", "sigmoid", "hebb", or a `losses.Loss`.
    penalty : str or None
        "l2" (r = 0), "l1" (r = 1), "elasticnet" (r = `l1_ratio`) or None.
    alpha : float, optional
        α = τ/ℓ, where ℓ is the number of objects or the sum of their weights. None means τ = 1.
    l1_ratio : float, optional
        The share r of L1 in "elasticnet". None means a half.
    standardize : bool
        Penalize the weights of the standardized features, so that units do not matter. ``coef_``
        is in your units either way, and sparse input stays sparse.
    fit_intercept : bool
        Whether the score has a constant term.
    class_weight : dict or str, optional
        A weight for each label, or "balanced".
    random_state : int or None
        The seed for "hebb" and `partial_fit`.
    tol : float
        The widest gap at which `fit` may stop, as a share of the objective.

    Attributes
    ----------
    coef_ : ndarray
        The weights: one row for two classes, and otherwise one for each class.
    intercept_ : ndarray
        One for each row of ``coef_``. The scores are ``X @ coef_.T + intercept_``.
    classes_ : ndarray
        The labels, sorted. Of two, the second is the positive class.
    gap_ : float
        A proved bound on (objective − least) / objective. It is NaN where nothing can be proved:
        for "sigmoid" and "hebb", when there is no optimum, and after `partial_fit`.
    n_iter_ : int
        Steps of the solver, or epochs of stochastic gradient.
    feature_names_in_ : ndarray
        The columns, if X was a data frame. Later frames must have the same.

    Examples
    --------
    >>> from lincls import LinearClassifier, datasets
    >>> X, y = datasets.breast_cancer()
    >>> model = LinearClassifier(penalty="l1", alpha=0.02).fit(X[::2], y[::2])
    >>> int((model.coef_ != 0).sum()), round(model.score(X[1::2], y[1::2]), 2), model.gap_ < 1e-4
    (7, 0.95, True)
    """

    def __init__(
        self,
        loss: Any = "logistic",
        penalty: str | None = "l2",
        alpha: float | None = None,
        l1_ratio: float | None = None,
        standardize: bool = True,
        fit_intercept: bool = True,
        class_weight: Any = None,
        random_state: Any = 0,
        tol: float = TOLERANCE,
    ) -> None:
        self.loss = loss
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.random_state = random_state
        self.tol = tol

    @all_or_nothing
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the optimum.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            A row for each object: an array, a data frame or a sparse matrix.
        y : array-like
            A label for each object.
        sample_weight : array-like, optional
            What each object counts for. A whole number acts like that many copies of the row.

        Returns
        -------
        LinearClassifier
            The estimator itself.
        """
        loss = losses.resolve(self.loss)
        sample, classes = self._sample(X, y, sample_weight)
        regularizer = self._regularizer(sample.weights.sum())
        if not loss.is_homogeneous:
            with own_threads():
                problem = Problem(sample, loss, self.standardize, self.fit_intercept, self.tol)
                self._solve(problem, regularizer)
            problem.warn_of_wild_cells()
        else:
            require_all_classes(sample)
            self._scaling = Scaling.of(sample.X, sample.weights, self.fit_intercept)
            standard = replace(sample, X=self._scaling.apply(sample.X))
            model, self.n_iter_ = streaming.perceptron(standard, **self._sg_settings())
            self.gap_, self._errors = np.nan, None
            self._keep(self._scaling.to_user_units(model))
        self.classes_, self._stream = classes, None
        return self

    @all_or_nothing
    def partial_fit(
        self,
        X: Any,
        y: ArrayLike,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass of stochastic gradient over a chunk, going on from the present weights.

        The means, the deviations and ℓ are those of all the rows given so far. The result only
        approaches the optimum.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            A row for each object of the chunk.
        y : array-like
            A label for each of them.
        classes : array-like, optional
            All the labels that will ever come. The first call needs it unless its chunk has them.
        sample_weight : array-like, optional
            What each object counts for.

        Returns
        -------
        LinearClassifier
            The estimator itself.
        """
        loss, is_first = losses.resolve(self.loss), not hasattr(self, "coef_")
        if isinstance(self.class_weight, str):
            raise ValueError("partial_fit cannot balance classes that it has not seen; give a dict")
        if not is_first:
            if classes is not None and not np.array_equal(np.unique(classes), self.classes_):
                raise ValueError(f"classes={classes!r} differs from the earlier {self.classes_!r}")
            classes = self.classes_
        sample, classes = self._sample(X, y, sample_weight, classes, reset=is_first)
        scaling = Scaling.of(sample.X, sample.weights, self.fit_intercept)
        scaling = scaling if is_first else self._scaling.joined(scaling)
        regularizer = None if loss.is_homogeneous else self._regularizer(scaling.total)

        settings = loss.name, self.standardize, self.fit_intercept
        if is_first or self._stream is None or self._streamed_with != settings:
            self._stream = self._new_stream(loss, scaling, len(classes), is_first)
            self._streamed_with, self.n_iter_ = settings, 0
        sample = replace(sample, X=scaling.apply(sample.X)) if self.standardize else sample
        model = self._stream.train(sample, regularizer)
        self.classes_, self._scaling, self.n_iter_ = classes, scaling, self.n_iter_ + 1
        self.gap_, self._errors = np.nan, None
        return self._keep(scaling.to_user_units(model) if self.standardize else model)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "tol" not in state:  # Pickled by 0.2.0, whose default l1_ratio was 0.5 for any penalty.
            state = state | {"tol": TOLERANCE, "gap_": np.nan, "_errors": None}
            state["l1_ratio"] = state["l1_ratio"] if state["penalty"] == "elasticnet" else None
            state["_names"] = tuple(state.get("feature_names_in_", ())) or None
            trainer = state.pop("_trainer", None)
            state["_stream"] = trainer and streaming.OneAgainstRest([trainer])
            scaled = state["standardize"], state["fit_intercept"]
            state["_streamed_with"] = trainer and (trainer.loss.name, *scaled)
        super().__setstate__(state)

    def _regularizer(self, size: float) -> regularizers.ElasticNet | None:
        alpha = 1 / size if self.alpha is None else self.alpha
        ratio = regularizers.ratio_of(self.penalty, self.l1_ratio)
        return None if ratio is None else regularizers.ElasticNet(alpha, ratio)

    def _sg_settings(self) -> dict[str, Any]:
        return {"fit_intercept": self.fit_intercept, "seed": self._seed()}

    def _new_stream(self, loss: losses.Loss, scaling: Scaling, classes: int, is_first: bool) -> Any:
        rules = 1 if classes == 2 else classes
        start, head_start = LinearModel(np.zeros((rules, len(scaling.mean))), np.zeros(rules)), 0
        if not is_first:  # Small steps, as if SG had come all this way.
            start = scaling.to_standard_units(self._model()) if self.standardize else self._model()
            head_start = 0 if self._stream else 100 * round(self._scaling.total)
        if rules > 1 and loss.is_likelihood:
            return streaming.Softmax(start, head_start, **self._sg_settings())
        return streaming.OneAgainstRest.at(start, head_start, loss=loss, **self._sg_settings())
