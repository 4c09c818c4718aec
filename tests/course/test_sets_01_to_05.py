"""Right and wrong answers to sets 1 to 5: the self-check and the grader give each its due."""

import functools
import itertools
import math

import numpy as np
import pytest
from scipy import special
from set_answers import (
    EverySet,
    assert_full_marks,
    dot,
    margins,
    master,
    means_and_deviations,
    notebook,
    right,
    shares,
    wrong,
)

from lincls.course.author import mutants

right(1)(margins)


@right(1)
def signed_distances(X, y, w, w0):
    length = math.hypot(*w)
    w /= length
    return margins(X, y, w, w0 / length)


@right(1)
def count_errors(X, y, w, w0):
    return sum(distance <= 0 for distance in signed_distances(X, y, w, w0))


right(1, "count_errors")(lambda X, y, w, w0: np.count_nonzero(np.sign(X @ w - w0) != y))


@right(1)
def fewest_errors(scores, y):
    cuts = [score + shift for score in scores for shift in (-1e-9, 1e-9)]
    return min(np.sum(y * (scores - cut) <= 0) for cut in cuts)


right(2, "logistic_loss")(lambda M: (np.maximum(-M, 0) + np.log(1 + np.exp(-abs(M)))) / np.log(2))
right(2, "logistic_loss")(
    lambda M: [-m / np.log(2) if m < -30 else np.log2(1 + np.e**-m) for m in M]
)


@right(2)
def hinge_gradient(X, y, w):
    X *= y[:, None]
    return sum((-z for z in X if 1 - dot(z, w) >= 0), np.zeros(len(w)))


@right(2)
def exponential_threshold(s, y):
    return (special.logsumexp(s[y < 0]) - special.logsumexp(-s[y > 0])) / 2


@right(2)
def fisher_direction(X, y):
    plus, minus, deviations = means_and_deviations(X, y)
    w = np.linalg.inv(np.cov(deviations.T)) @ (plus - minus)
    return w / math.hypot(*w)


@right(2, "fisher_direction")
def by_least_squares(X, y):
    X -= X.mean(axis=0)
    w = np.linalg.lstsq(X, y)[0]
    return w / math.hypot(*w)


@right(3)
def hinge_step(w, x, y, eta):
    slope = 0 if y * (dot(w[1:], x[1:]) - w[0]) > 1 else -1
    return w - eta * slope * y * x


@right(3)
def rosenblatt_step(w, x, y, eta):
    answer = np.heaviside(dot(w, x), 1)
    return w if answer == y else w + (eta if y else -eta) * x


@right(3)
def running_estimates(start, seen, lam):
    for k, loss in enumerate(seen):
        start = seen[k] = start + lam * (loss - start)
    return seen


@right(3)
def full_gradient(w, X, y):
    return np.mean([-special.expit(-z @ w) * z for z in X * y[:, None]], axis=0)


@right(3)
def train(X, y, picks, eta, lam):
    X *= y[:, None]
    w = np.zeros(X.shape[1])
    estimate = np.mean(np.log(1 + np.exp(-X @ w)))
    for z in X[picks]:
        estimate = (1 - lam) * estimate + lam * math.log(1 + math.exp(-z @ w))
        w += eta * special.expit(-z @ w) * z
    return [w, estimate]


@right(4)
def promised(X, y, w):
    w /= np.linalg.norm(w)
    delta = min(y * (X @ w))
    return (np.linalg.norm(X, axis=1).max() / delta) ** 2 if delta > 0 else np.inf


@right(4, "promised")
def promised_by_loops(X, y, w):
    delta = min(margins(X, y, w / math.hypot(*w), 0))
    return math.inf if delta <= 0 else max(dot(x, x) for x in X) / delta**2


wrong(4, "promised", 0)(lambda X, y, w: np.inf)


@right(4)
def hebb_path(X, y, start, eta, epochs):
    w, path = start.copy(), [list(start)]
    for _, i in itertools.product(range(epochs), range(len(y))):
        if np.sign(dot(w, X[i])) != y[i]:
            w += eta * y[i] * X[i]
            path.append(list(w))
    return path


@right(4)
def floor_and_ceiling(k, start, eta, u, delta, D):
    return [dot(start, u) + sum([eta * delta] * k), math.hypot(*start, *[eta * D] * k)]


def correlation_start(X, y, is_skipped):
    return [0 if is_skipped(f) else dot(y, f) / dot(f, f) for f in X.T]


right(5, "correlation_start")(lambda X, y: correlation_start(X, y, lambda f: not f.any()))
right(5, "correlation_start")(lambda X, y: np.nan_to_num(y @ X / (X**2).sum(axis=0)))
wrong(5, "correlation_start", 2 / 3)(lambda X, y: y @ X / np.maximum((X**2).sum(axis=0), 1))
wrong(5, "correlation_start", 2 / 3)(lambda X, y: correlation_start(X, y, lambda f: f.sum() == 0))


@right(5)
def steepest_update(w, x, y):
    return w - 1 / (2 * np.linalg.norm(x) ** 2) * (-2 * (1 - y * dot(w, x)) * y * x)


@right(5)
def sg_path(X, y, picks, eta, above, is_skipped=np.greater):
    w, path = np.zeros(X.shape[1]), []
    for i in picks:
        if not is_skipped(y[i] * dot(w, X[i]), above):
            w -= 2 * eta * (dot(w, X[i]) - y[i]) * X[i]
        path.append(w.copy())
    return path


wrong(5, "sg_path", 2 / 3)(functools.partial(sg_path, is_skipped=np.greater_equal))


@right(5)
def averaged_path(path, wait):
    for k in range(wait + 1, len(path)):
        path[k] = path[k - 1] + (path[k] - path[k - 1]) / (k - wait + 1)
    return path


@pytest.mark.parametrize("number", range(1, 6))
class TestEverySet(EverySet):
    pass


def test_a_character_counts_as_what_it_looks_like():
    assert shares(1, "after_doubling", "\N{CYRILLIC SMALL LETTER ES}") == [1, 1]


def test_release_tries_a_label_left_out_above_the_line():
    assert "full_gradient" in master(3).assignment.tasks
    tried = {mutant.new for mutant in mutants.of_function(master(3).solutions["full_gradient"])}
    assert "1 / (1 + np.exp(y * (X @ w)))" in tried


def test_a_risk_is_not_rounded_twice():
    risks = np.round(master(5).assignment.tasks["start_risks"].solution, 3).tolist()
    assert 1.145 in risks
    assert shares(5, "start_risks", risks) == [1, 1]


LOOPS = """def fewest_errors(scores, y):
    best = len(y)
    for cut in [min(scores) - 1, *scores]:
        errors = 0
        for i in range(len(y)):
            if (1 if scores[i] > cut else -1) != y[i]:
                errors += 1
        best = min(best, errors)
    return best"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "later", "answers"),
    [
        (1, ["birds = datasets.penguins('Chinstrap', 'Adelie')"], {}),
        (5, ["design = np.ones((3, 3))"], {}),
        (1, [], {"fewest_errors": LOOPS}),
    ],
    ids=["birds reused", "design reused", "plain loops"],
)
def test_a_right_notebook_gets_full_marks(number, later, answers, grade, tmp_path, monkeypatch):
    cells = notebook(number, *later, **answers)
    assert_full_marks(number, cells, grade, tmp_path, monkeypatch)
