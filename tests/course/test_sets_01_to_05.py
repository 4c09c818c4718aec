"""Right and wrong answers to sets 1 to 5: the self-check and the grader give each its due."""

import functools
import itertools
import math
import re

import numpy as np
import pytest
from scipy import optimize, special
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
    verdicts,
    wrong,
)

from lincls import LinearClassifier, datasets, sg
from lincls.course.author import mutants

right(1)(margins)


@right(1)
def nearest_points(X, w, w0):
    return [x + np.linalg.lstsq([w], [w0 - dot(w, x)])[0] for x in X]


@right(1)
def error_counts(X, y, W, w0):
    return [np.count_nonzero(np.sign(X @ w - cut) != y) for w, cut in zip(W, w0, strict=True)]


@right(1)
def fewest_errors(scores, y):
    cuts = [score + shift for score in scores for shift in (-1e-9, 1e-9)]
    return min(np.sum(y * (scores - cut) <= 0) for cut in cuts)


right(2, "loss_shares")(lambda M: special.softmax(-M))
right(2, "loss_shares")(lambda M: [1 / np.exp(m - M).sum() for m in M])
wrong(2, "loss_shares", 1 / 3)(lambda M: np.exp(-M) / np.exp(-M).sum())


@right(2)
def subgradients(x, y, w):
    """The slopes of the sum just to the left of w, and just to the right."""
    left, here, beyond = (
        np.maximum(0, 1 - y * x * (w + h)).sum() for h in (-1 / 1024, 0, 1 / 1024)
    )
    return 1024 * (here - left), 1024 * (beyond - here)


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
def recent_means(seen, lam):
    ages = (np.arange(t, -1, -1) for t in range(len(seen)))
    return [np.average(seen[: len(age)], weights=(1 - lam) ** age) for age in ages]


@right(3)
def full_gradient(w, X, y):
    return np.mean([-special.expit(-z @ w) * z for z in X * y[:, None]], axis=0)


@right(3)
def batch_epoch(w, X, y, eta, size):
    for rows in np.split(np.arange(len(y)), range(size, len(y), size)):
        w = w - eta * full_gradient(w, X[rows], y[rows])
    return w


@right(3)
def ellipse_gradient(w, x, y):
    def loss(v):
        return np.logaddexp(0, -y * (1 - math.hypot(*(x - v[:2]) / v[2:]) ** 2))

    return [(loss(w + h) - loss(w - h)) / 2e-5 for h in 1e-5 * np.eye(4)]


@right(3)
def train(X, y, picks, eta, lam, goal):
    X *= y[:, None]
    w, left = np.zeros(X.shape[1]), list(picks)
    estimate = np.mean(np.log(1 + np.exp(-X @ w)))
    while left and estimate >= goal:
        z = X[left.pop(0)]
        estimate = (1 - lam) * estimate + lam * math.log(1 + math.exp(-z @ w))
        w += eta * special.expit(-z @ w) * z
    return [w, estimate, len(picks) - len(left)]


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
def perceptron_path(X, y, start, eta, epochs):
    w, path = start.copy(), [list(start)]
    for _, i in itertools.product(range(epochs), range(len(y))):
        if np.sign(dot(w, X[i])) != y[i]:
            w += eta * y[i] * X[i]
            path.append(list(w))
    return path


@right(4)
def most_corrections(start, eta, u, delta, D):
    def is_possible(k):
        return dot(start, u) + k * eta * delta <= math.sqrt(dot(start, start) + k * (eta * D) ** 2)

    return next(k for k in itertools.count() if not is_possible(k + 1))


@right(4)
def pocket(X, y, epochs):
    path = perceptron_path(X, y, np.zeros(X.shape[1]), 1, epochs)
    return min(path, key=lambda w: sum(M <= 0 for M in margins(X, y, w, 0)))


def correlation_start(X, y, is_skipped):
    return [0 if is_skipped(f) else dot(y, f) / dot(f, f) for f in X.T]


right(5, "correlation_start")(lambda X, y: correlation_start(X, y, lambda f: not f.any()))
right(5, "correlation_start")(lambda X, y: np.nan_to_num(y @ X / (X**2).sum(axis=0)))
wrong(5, "correlation_start", 2 / 3)(lambda X, y: y @ X / np.maximum((X**2).sum(axis=0), 1))
wrong(5, "correlation_start", 2 / 3)(lambda X, y: correlation_start(X, y, lambda f: f.sum() == 0))


@right(5)
def valley_step(X):
    """A linear program in the step size and the largest factor."""
    c = np.linalg.svd(X, compute_uv=False) ** 2 / len(X)
    signs = np.repeat([1, -1], len(c))
    return optimize.linprog([0, 1], np.c_[-2 * signs * np.tile(c, 2), -abs(signs)], -signs).x[0]


@right(5)
def best_schedule(error, variance, T):
    etas, eta = [], np.polynomial.Polynomial([0, 1])
    for _ in range(T):
        after = (1 - eta) ** 2 * error + eta**2 * variance
        etas.extend(after.deriv().roots())
        error = after(etas[-1])
    return etas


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


def solution(number, name):
    return master(number).assignment.tasks[name].solution


@pytest.mark.parametrize(
    ("number", "name", "answer", "words"),
    [
        (1, "comparer", [4, 2, -4, -2, -1], "Correct"),
        (1, "comparer", [2, 1, -2, -1, 0], "on the boundary"),
        (1, "comparer", [2, 1, -2, -1, 0.5], "wrong sign"),
        (1, "comparer", [2, 1, -2, -1, 1.5], "wrong place"),
        (1, "comparer", [-2, -1, 2, 1, 0.5], "sides are exchanged"),
        (1, "comparer", [2, 1, 2, 1, 0.5], "each digit of B lower"),
        (1, "comparer", [1, 1, -1, -1, -0.5], "first digit"),
        (1, "comparer", [4, 2, -2, -1, -0.5], "count equally"),
        (1, "roomy_line", (125, 0.35), "wrong sign"),
        (1, "roomy_line", (-55, 0.35), "towards the Gentoos"),
        (1, "roomy_line", (-0.35, 125), "angle first"),
        (1, "roomy_line", (2.18, -0.35), "radians"),
        (1, "roomy_line", (125, 0), "middle"),
        (1, "roomy_line", (145, -0.35), "wide"),
        (1, "roomy_line", (0, 0), "no threshold"),
        (2, "harmful_place", (-12, 12), "Adélies' side"),
        (2, "harmful_place", (12, -3), "along w"),
        (2, "harmful_place", (3, 3), "coefficient"),
        (2, "harmful_place", (6, -6), "lever"),
        (4, "trap", [[1, 0, 1], [0, 1, -1]], "too wide"),
        (4, "trap", [[20, 1, 1], [20, -1, -1]], "cancel too soon"),
        (4, "trap", [[20, 1, 1], [20, 1, -1]], "never stops"),
        (4, "trap", [[2, 1, 1], [20, -1, -1], [20, 1, 1]], "ends too soon"),
    ],
)
def test_a_condition_names_what_is_amiss(number, name, answer, words):
    assert all(words in verdict.message for verdict in verdicts(number, name, answer))


def test_the_trap_agrees_with_the_package():
    rng, too_easy = np.random.default_rng(0), master(4).assignment.namespace["too_easy"]
    for _ in range(40):
        X, y = rng.integers(-20, 21, (3, 2)), rng.choice([-1, 1], 3)
        widest, complaint = sg.novikoff(X, y, fit_intercept=False), too_easy(np.c_[X, y]) or ""
        assert ("never stops" in complaint) != widest.separable
        if "the bound is" in complaint:
            bound = re.search(r"the bound is (\d+)", complaint)[1]
            assert int(bound) == pytest.approx(widest.bound, abs=0.51)


def test_the_margin_by_hand_is_that_of_the_widest_rule():
    X, y = np.array([[20, 0], [0, 15], [0, 0]]), np.array([1, 1, -1])
    angles = np.linspace(0, np.pi / 2, 10_000)
    along = X @ [np.cos(angles), np.sin(angles)]
    widest = np.max(along[y > 0].min(axis=0) - along[y < 0].max(axis=0)) / 2
    assert solution(2, "hand_delta") == pytest.approx(widest, abs=0.002)


def test_mass_is_useless_alone_and_the_best_partner():
    X, y = datasets.penguins("Chinstrap", "Adelie", ["bill_length", "body_mass"]).standardized()
    assert abs(X[y > 0, 1].mean() - X[y < 0, 1].mean()) < 0.1
    assert all(np.corrcoef(X[y == label].T)[0, 1] > 0.5 for label in (-1, 1))
    assert solution(1, "errors_with_partner") == [2, 6]


def test_spoiled_labels_do_harm_in_the_order_of_the_coefficients():
    given = master(2).assignment.namespace
    X, y = given["bills"]
    exact = [
        np.sum(LinearClassifier(loss, penalty=None).fit(X, given["spoiled"]).predict(X) != y)
        for loss in ("logistic", "exponential")
    ]
    logistic, exponential, sigmoid = solution(2, "errors_after_spoiling")
    assert sigmoid < logistic < exponential
    assert [logistic, exponential] == exact


def test_grey_paper_raises_the_radius_and_leaves_the_margin():
    X, y = datasets.digits(8, 3)
    widest = [sg.novikoff(X + grey, y) for grey in (0, 32)]
    assert [(round(w.D), round(w.delta, 1)) for w in widest] == [(74, 3.3), (312, 3.3)]
    how = {"step": 1, "order": "sequential", "stop": "no errors", "epochs": 150}
    fits = [sg.train(X + grey, y, "hebb", **how) for grey in (0, 16, 32)]
    assert {fit.stopped for fit in fits} == {"no errors"}
    assert [fit.corrections for fit in fits] == solution(4, "on_grey")


def test_the_chapters_bad_start_allows_25_corrections():
    down, up = np.array([0.0, -4]), np.array([0.0, 1])
    assert solution(4, "most_corrections")(down, 1, up, 1, math.sqrt(17)) == 25


def test_perimeter_and_area_are_near_copies_of_the_radius():
    tumours = datasets.breast_cancer()
    assert tumours.feature_names[2:4] == ("mean perimeter", "mean area")
    assert np.corrcoef(tumours.X.T)[0, 2:4].min() > 0.98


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
        (2, ["old_rule = np.ones(3)"], {}),
        (1, [], {"fewest_errors": LOOPS}),
    ],
    ids=["birds reused", "old_rule reused", "plain loops"],
)
def test_a_right_notebook_gets_full_marks(number, later, answers, grade, tmp_path, monkeypatch):
    cells = notebook(number, *later, **answers)
    assert_full_marks(number, cells, grade, tmp_path, monkeypatch)
