"""What both estimators share: scikit-learn's conventions for input, and a fitted model's use."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lincls import losses
from lincls.base import inputs, matrix
from lincls.base.inputs import Floats
from lincls.estimator.summary import Summary, standard_errors, summarize
from lincls.model import LinearModel, Names, column_names, require_same_columns
from lincls.optimum.problem import Problem
from lincls.regularizers import ElasticNet
from lincls.sample import Sample, weighted

Method = TypeVar("Method", bound=Callable[..., Any])


def _has_probabilities(classifier: Any) -> bool:
    if classifier.loss not in ("logistic", losses.logistic):
        raise AttributeError('only loss="logistic" is a model of the probability of a class')
    return True


def all_or_nothing(fit: Method) -> Method:
    """A fit that fails or is interrupted leaves the earlier model whole."""

    @wraps(fit)
    def guarded(self: Any, *arguments: Any, **options: Any) -> Any:
        before = vars(self).copy()
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            self.__dict__ = before
            raise

    return cast(Method, guarded)


class Classifier(ClassifierMixin, BaseEstimator):
    loss: Any
    class_weight: Any
    random_state: Any
    #: scikit-learn keeps the names of columns only if they are strings.
    _names: Names = None

    def decision_function(self, X: Any) -> Floats:
        """The score f(x) of every row.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            The objects, with the columns that the model was fitted to.

        Returns
        -------
        numpy.ndarray
            One score for each row. With more than two classes, a column for each class.
        """
        check_is_fitted(self, "coef_")
        return self._model().scores(self._features(X, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """The class with the highest score. Of two classes, ``classes_[1]`` where f(x) ≥ 0.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            The objects, with the columns that the model was fitted to.

        Returns
        -------
        numpy.ndarray
            One label for each row.
        """
        scores = self.decision_function(X)
        return self.classes_[scores.argmax(axis=1) if scores.ndim > 1 else 1 * (scores >= 0)]

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """P(y | x): 1 / (1 + exp(−y·f(x))) for two classes, and the softmax of the scores for more.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            The objects, with the columns that the model was fitted to.

        Returns
        -------
        numpy.ndarray
            A row for each object, and a column for each of ``classes_``.
        """
        return np.exp(self.predict_log_proba(X))

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> Floats:
        """ln P(y | x), which stays finite where the probability rounds to zero.

        Parameters
        ----------
        X : array-like, DataFrame or sparse matrix
            The objects, with the columns that the model was fitted to.

        Returns
        -------
        numpy.ndarray
            A row for each object, and a column for each of ``classes_``.
        """
        scores = self.decision_function(X)
        return log_softmax(scores, 1) if scores.ndim > 1 else log_expit(np.outer(scores, [-1, 1]))

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            The objects, with the columns that the model was fitted to.
        y : array
            Their true labels.
        sample_weight : array or None
            What each object counts for.

        Returns
        -------
        float
            The share of the objects that `predict` gets right.
        """
        inputs.refuse_misaligned(X=X, y=y, sample_weight=sample_weight)
        return super().score(X, y, sample_weight)

    def summary(self) -> Summary:
        """The weights by the names of their features.

        Returns
        -------
        Summary
            A table with each weight in your units and for one standard deviation of its feature.
            Logistic regression on two classes adds odds ratios. Standard errors and 95% intervals
            are given where they hold: for that model with no penalty and no class weights.

        Examples
        --------
        >>> from lincls import LinearClassifier
        >>> X, y = [[1], [1], [1], [0], [0], [0]], [1, 1, 0, 1, 0, 0]
        >>> LinearClassifier(penalty=None).fit(X, y).summary()
        feature     weight  standardized  odds ratio  standard error  odds low  odds high
        x0           1.386        0.6931           4           1.732    0.1342      119.2
        intercept  -0.6931                       0.5           1.225   0.04534      5.514
        Sample weights count as copies. No error: the data cannot fix that weight.
        """
        check_is_fitted(self, "coef_")
        names = self._names or [f"x{j}" for j in range(self.coef_.shape[1])]
        is_logistic = hasattr(self, "predict_proba") or self._errors is not None
        has_odds = is_logistic and len(self.classes_) == 2
        deviations = np.sqrt(self._scaling.variance)
        return summarize(self._model(), names, self.classes_, deviations, has_odds, self._errors)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _solve(self, problem: Problem, regularizer: ElasticNet | None) -> Self:
        """Keep the optimum of this problem."""
        model = problem.solve(regularizer)
        problem.progress.close()
        self.gap_, self.n_iter_ = problem.gap, max(search.steps for search in problem.searches)
        self._scaling = problem.full_scaling()
        self._errors = standard_errors(problem) if self.class_weight is None else None
        return self._keep(model)

    def _seed(self) -> Any:
        seed = self.random_state
        return seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed

    def _model(self) -> LinearModel:
        is_one = len(self.coef_) == 1
        return LinearModel(*(part[0] if is_one else part for part in (self.coef_, self.intercept_)))

    def _keep(self, model: LinearModel) -> Self:
        self.coef_, self.intercept_ = np.atleast_2d(model.weights), np.atleast_1d(model.intercept)
        return self

    def _features(self, X: Any, reset: bool) -> matrix.Matrix:
        """Our own checks name the column at fault, and are quicker on a small sample."""
        is_plain = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "biuf"
        if not (is_plain or hasattr(X, "iloc") or matrix.is_sparse(X)):
            return matrix.checked(validate_data(self, X, reset=reset, ensure_all_finite=False))
        checked = matrix.checked(X)
        validate_data(self, X, reset=reset, skip_check_array=True)
        require_same_columns(None if reset else self._names, column_names(X))
        return checked

    def _sample(
        self, X: Any, y: ArrayLike, sample_weight: Any, classes: Any = None, reset: bool = True
    ) -> tuple[Sample, np.ndarray]:
        """Also the classes. The targets are ±1 for two of them, and their places for more."""
        for name in ("standardize", "fit_intercept"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise ValueError(f"{name} must be True or False; got {getattr(self, name)!r}")
        inputs.refuse_misaligned(X=X, y=y, sample_weight=sample_weight)
        if not (type(y) is np.ndarray and y.ndim == 1):
            if y is None:
                raise ValueError("fit requires y to be passed, but the target y is None")
            y = column_or_1d(y, warn=True)
        names, X = column_names(X), self._features(X, reset)
        self._names = names if reset else self._names
        classes, places = _classes_in(inputs.vector(y, "y", X.shape[0]), classes)
        targets = 2.0 * places - 1 if len(classes) == 2 else places.astype(np.float64)
        labels = tuple(classes.tolist())
        return weighted(X, targets, labels, names, sample_weight, self.class_weight), classes


def _classes_in(y: np.ndarray, classes: Any) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each object's place among them."""
    if classes is None and y.dtype.kind in "biu":  # Two whole numbers need no sorting.
        ends = np.array([y.min(), y.max()])
        if np.count_nonzero(is_second := y == ends[1]) + np.count_nonzero(y == ends[0]) == len(y):
            return ends, is_second
    inputs.refuse_missing(y, "y")
    found, places = np.unique(y, return_inverse=True)
    if y.dtype.kind not in "biuU":
        assert_all_finite(found, input_name="y")
        check_classification_targets(found if len(found) <= 2 else y)
    classes = found if classes is None else np.unique(classes)
    if len(classes) < 2:
        raise ValueError(f"y holds only one class, {classes.item()!r}; two are needed")
    if strangers := set(found.tolist()) - set(classes.tolist()):
        raise ValueError(f"y holds the label {strangers.pop()!r}, which is not in {classes!r}")
    return classes, np.searchsorted(classes, found)[places]
