"""A fitted model as a table."""

from html import escape
from typing import Any

import numpy as np

from lincls.base.inputs import Floats
from lincls.model import LinearModel
from lincls.optimum.problem import Problem

#: The standard errors need the inverse of the Hessian, which is not worth it for more weights.
MOST_WEIGHTS = 1000
MOST_ROWS_SHOWN = 100


class Summary(dict[str, np.ndarray]):
    """A table as a dictionary of columns. It prints itself, and ``pandas.DataFrame`` takes it.

    ==================  ================================================================
    ``class``           Only with more than two classes
    ``feature``         The column's name, or x0, x1, ...; the intercept comes last
    ``weight``          How the score changes when the feature grows by one
    ``standardized``    The same, when it grows by one standard deviation
    ``odds ratio``      exp(weight): the factor on the odds of the positive class
    ``standard error``  Of the weight. Sample weights count as numbers of copies
    ``odds low``        With ``odds high``, Wald's 95% interval of the odds ratio
    ==================  ================================================================

    Examples
    --------
    >>> from lincls import LinearClassifier, datasets
    >>> table = LinearClassifier().fit(*datasets.penguins()).summary()
    >>> list(table), table["feature"].tolist()
    (['feature', 'weight', 'standardized', 'odds ratio'], ['x0', 'x1', 'x2', 'x3', 'intercept'])
    """

    def __repr__(self) -> str:
        rows = self._texts()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        justify = [str.rjust if column.dtype.kind == "f" else str.ljust for column in self.values()]
        lines = (map(lambda f, *cell: f(*cell), justify, row, widths) for row in rows)
        return "\n".join([*("  ".join(line).rstrip() for line in lines), *self._notes()])

    def _repr_html_(self) -> str:
        head, *rows = ([escape(text) for text in row] for row in self._texts())
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        table = f'<table class="dataframe"><tr><th>{"</th><th>".join(head)}</th></tr>{body}</table>'
        return table + "".join(f"<p>{note}</p>" for note in self._notes())

    def _texts(self) -> list[list[str]]:
        shown = np.arange(len(self["weight"]))
        if len(shown) > MOST_ROWS_SHOWN:
            shown = np.sort(np.argsort(-np.abs(self["standardized"]))[:MOST_ROWS_SHOWN])
        return [list(self), *([_text(column[i]) for column in self.values()] for i in shown)]

    def _notes(self) -> list[str]:
        notes = []
        if (count := len(self["weight"])) > MOST_ROWS_SHOWN:
            notes.append(f"The {MOST_ROWS_SHOWN} largest standardized weights of {count:,}.")
        if "standard error" in self:
            notes.append(
                "Sample weights count as copies. No error: the data cannot fix that weight."
            )
        return notes


def _text(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    digits = 8 if abs(value - 1) < 0.005 else 4  # An odds ratio for one dollar is very near 1.
    return f"{value:.{digits}g}".replace("nan", "")


@np.errstate(over="ignore")
def summarize(
    model: LinearModel, names: Any, classes: Any, deviations: Floats, has_odds: bool, errors: Any
) -> Summary:
    weights = np.column_stack([np.atleast_2d(model.weights), np.atleast_1d(model.intercept)])
    table = Summary({"class": classes.repeat(weights.shape[1])} if len(weights) > 1 else {})
    table["feature"] = np.array([*names, "intercept"] * len(weights), dtype=object)
    table["weight"] = weights.reshape(-1)
    table["standardized"] = (weights * np.append(deviations, np.nan)).reshape(-1)
    if has_odds:
        table["odds ratio"] = np.exp(weights[0])
    if errors is not None:
        table["standard error"] = errors
        table["odds low"] = np.exp(weights[0] - 1.959964 * errors)
        table["odds high"] = np.exp(weights[0] + 1.959964 * errors)
    return table


def standard_errors(problem: Problem) -> Floats | None:
    """From the inverse Hessian, if this is a likelihood's maximum. The intercept's is last."""
    search, scaling, Z = problem.searches[0], problem.scaling, problem.Z
    is_maximum = search.is_unpenalized and problem.loss.is_likelihood and problem.gap <= problem.tol
    if not is_maximum or search.weights.ndim > 1 or Z.width > MOST_WEIGHTS:
        return None
    information = Z.gram(problem.size * search.risk.derivatives(search.scores).curvatures)
    sizes, directions = np.linalg.eigh(information)
    is_known = sizes > 1e-12 * sizes.max()
    # Each row makes one of the user's weights from the standardized ones.
    to_user = np.vstack([np.diag(scaling.factor), -scaling.factor * scaling.shift])
    to_user = np.column_stack([to_user, np.arange(len(to_user)) == len(scaling.factor)])
    parts = (to_user[:, : Z.width] @ directions) ** 2
    errors = np.sqrt(parts[:, is_known] @ (1 / sizes[is_known]))
    # Of columns that depend on one another, no single weight can be known.
    errors[(parts @ ~is_known > 1e-10 * parts.sum(axis=1)) | (errors == 0)] = np.nan
    return np.append(problem.widened(errors[:-1], np.nan), errors[-1])
