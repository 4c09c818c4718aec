"""Right and wrong answers to sets 11 to 16: the self-check and the grader give each its due."""

import functools
import itertools
import math

import numpy as np
import pytest
from scipy import special, stats
from set_answers import (
    SETS,
    EverySet,
    dot,
    forecasts,
    master,
    notebook,
    ridge,
    right,
    shares,
    total,
    wrong,
)

from lincls import LinearClassifier


@right(11)
def top_k(y, score, k):
    found = y[score >= sorted(score)[-k]] > 0
    return found.mean(), found.sum() / list(y).count(1)


@wrong(11, "top_k", 0)
def summing_labels(y, score, k):
    hits = y[np.argsort(-score)[:k]].sum()
    return hits / k, hits / np.sum(y > 0)


@right(11)
def pr_points(y, score):
    cuts = sorted(set(score), reverse=True)
    return np.transpose([(np.mean(y[score >= c] > 0), np.mean(score[y > 0] >= c)) for c in cuts])


@right(11)
def average_precision(y, score):
    return np.mean([np.mean(y[score >= own] > 0) for own in score[y > 0]])


@right(11)
def precision_at(tpr, fpr, prevalence):
    tpr *= prevalence
    return tpr / (tpr + (1 - prevalence) * fpr)


@right(12)
def pair_margins(X, y, w):
    return [[dot(w, a - b) for b in X[y < 0]] for a in X[y > 0]]


@right(12)
def disorder_bound(X, y, w):
    M = np.array(pair_margins(X, y, w))
    return np.mean(np.maximum(-M, 0) / np.log(2) + np.log2(1 + np.exp(-abs(M))))


@right(12)
def pair_step(w, positive, negative, eta, alpha):
    slope = -special.expit(w @ negative - w @ positive)
    return w - eta * (slope * (positive - negative) + alpha * w)


@right(12)
def gain_error(first, second, rho):
    first -= second
    return stats.sem(first) * math.sqrt(1 + len(first) * rho / (1 - rho))


@right(13)
def fit_rule(X, y, tau):
    centre, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) == 0, 1, X.std(axis=0))
    X -= centre
    X /= spread
    v, v0 = ridge(X, y, tau)
    return v / spread, v0 + dot(v, centre / spread)


@right(13)
def held_out_scores(X, y, tau):
    rules = [
        fit_rule(np.delete(X, np.s_[k::5], 0), np.delete(y, np.s_[k::5]), tau) for k in range(5)
    ]
    return [dot(x, w) - w0 for x, (w, w0) in zip(X, itertools.cycle(rules))]


@right(13)
def cheapest_threshold(scores, y, miss, levels=np.unique, ends=(-np.inf, np.inf)):
    cuts = [a + (b - a) / 2 for a, b in itertools.pairwise(levels(scores))]
    costs = {c: np.where(scores >= c, y < 0, miss * (y > 0)).sum() for c in [*cuts, *ends]}
    return min(costs.items(), key=lambda pair: (pair[1], -pair[0]))


wrong(13, "cheapest_threshold", 3 / 4)(functools.partial(cheapest_threshold, levels=np.sort))
wrong(13, "cheapest_threshold", 3 / 4)(functools.partial(cheapest_threshold, ends=[-np.inf]))
right(13, "highest_rate")(lambda k, m: round(stats.beta.ppf(0.975, k + 1, m - k), 8))
wrong(13, "highest_rate", 0)(lambda k, m: round(stats.beta.ppf(0.975, k + 1, m - k), 5))


@right(13)
def highest_rate(k, m):
    low, high = 0, 1
    while high - low > 1e-8:
        middle = (low + high) / 2
        low, high = (middle, high) if special.bdtr(k, m, middle) > 0.025 else (low, middle)
    return low


@right(14)
def gaussian_kernel(A, B, sigma):
    return [[math.exp(-((math.dist(a, b) / sigma) ** 2) / 2) for b in B] for a in A]


@right(14)
def corrections(G, y, epochs):
    counts, scores = [0] * len(y), np.zeros(len(y))
    for _, i in itertools.product(range(epochs), range(len(y))):
        if np.sign(scores[i]) != y[i]:
            counts[i] += 1
            scores += y[i] * G[i]
    return counts


@right(14)
def improve_pair(G, y, alpha, C, i, j):
    """By Platt's route: find the new α_j, clip it to its segment, and let α_i follow."""
    errors, new = G @ (alpha * y) - y, alpha.copy()
    if y[i] == y[j]:
        low, high = max(0, alpha[i] + alpha[j] - C), min(C, alpha[i] + alpha[j])
    else:
        low, high = max(0, alpha[j] - alpha[i]), min(C, C + alpha[j] - alpha[i])
    free = alpha[j] + y[j] * (errors[i] - errors[j]) / (G[i, i] + G[j, j] - 2 * G[i, j])
    new[j] = min(max(free, low), high)
    new[i] += y[i] * y[j] * (alpha[j] - new[j])
    return new


@right(14)
def train_dual(G, y, C, sweeps):
    alpha = 0.0 * y
    for _, pair in itertools.product(range(sweeps), itertools.combinations(range(len(y)), 2)):
        alpha = improve_pair(G, y, alpha, C, *pair)
    return alpha


@right(14)
def svm_scores(X, y, alpha, C, sigma, X_new):
    old, new = ((alpha * y) @ gaussian_kernel(X, rows, sigma) for rows in (X, X_new))
    trust = C * alpha - alpha**2
    return new + dot(trust, y - old) / sum(trust)


@right(15)
def reliability_points(y, p, bins):
    parts = np.array_split(np.array(sorted(zip(p, y > 0, strict=True))), bins)
    return tuple(np.transpose([part.mean(axis=0) for part in parts]))


@right(15)
def brier_parts(y, p):
    _, group, sizes = np.unique(p, return_inverse=True, return_counts=True)
    refinement = np.mean(((np.bincount(group, y > 0) / sizes)[group] - (y > 0)) ** 2)
    return np.mean((p - (y > 0)) ** 2) - refinement, refinement


@right(15, "newton")
def reweighted_least_squares(X, y, updates):
    w = [np.zeros(X.shape[1])]
    for _ in range(updates + 1):
        root = 0.5 / np.cosh(X @ w[-1] / 2)
        inverse = np.linalg.pinv(root[:, None] * X)
        w.append(w[-1] + inverse @ (y * special.expit(-y * (X @ w[-1])) / root))
    return w[-2], np.linalg.norm(inverse, axis=1)


@right(15)
def platt(s, y, s_new):
    line, _ = reweighted_least_squares(np.vander(s, 2), y, 30)
    return special.expit(np.polyval(line, s_new))


@right(15)
def isotonic(s, y):
    def share(low, high):
        return np.mean(y[(low <= s) & (s <= high)] > 0)

    return np.array([max(min(share(a, b) for b in s[s >= v]) for a in s[s <= v]) for v in s])


@right(15)
def new_prevalence(p, old, rounds):
    guess = old
    for _ in range(rounds):
        guess = special.expit(special.logit(p) + special.logit(guess) - special.logit(old)).mean()
    return guess


@right(16, "perceptron")
def perceptron_on_differences(X, y, K, epochs):
    W = np.zeros((K, X.shape[1]))
    for i in list(range(len(y))) * epochs:
        moves = [np.outer(np.eye(K)[y[i]] - np.eye(K)[k], X[i]) for k in range(K) if k != y[i]]
        leads = [np.sum(W * move) for move in moves]
        W += (min(leads) <= 0) * moves[np.argmin(leads)]
    return W


right(16, "log_softmax")(lambda S: special.log_softmax(S, axis=1))


@right(16, "objective")
def cross_entropy(W, X, y, alpha):
    value, gradient = alpha * np.sum(W * W) / 2, alpha * W
    for x, k in zip(X, y, strict=True):
        value += (special.logsumexp(W @ x) - W[k] @ x) / len(y)
        gradient += np.outer(special.softmax(W @ x) - (np.arange(len(W)) == k), x) / len(y)
    return value, gradient


@right(16, "train")
def train_by_batches(X, y, K, alpha, eta, B, epochs):
    W = np.zeros((K, X.shape[1]))
    for rows in np.split(np.arange(len(y)), range(B, len(y), B)) * epochs:
        W = W - eta * cross_entropy(W, X[rows], y[rows], alpha)[1]
    return W


right(16, "confusion")(
    lambda y, answers, K: np.bincount(K * y + answers, minlength=K * K).reshape(K, K)
)


@right(16)
def f1_averages(N):
    errors = [N[k].sum() + N[:, k].sum() - 2 * N[k, k] for k in range(len(N))]
    hits = 2 * N.diagonal()
    return np.mean(hits / (hits + errors)), hits.sum() / (hits.sum() + sum(errors))


@pytest.mark.parametrize("number", range(11, 17))
class TestEverySet(EverySet):
    pass


def test_a_character_counts_as_what_it_looks_like():
    assert shares(11, "rival_lists", ("+−−−−−−+", "−++−−−−−")) == [1, 1]


@pytest.mark.slow
class TestProcedure:
    @staticmethod
    def with_threshold(threshold):
        def procedure(X, y, miss):
            w, w0 = fit_rule(X.copy(), y, 100)
            return w, w0 + threshold(X, y, miss)

        return procedure

    @staticmethod
    def held_out_threshold(X, y, miss):
        given = master(13).assignment.namespace
        return given["cheapest_threshold"](given["held_out_scores"](X, y, 100), y, miss)[0]

    def test_a_threshold_from_the_sample_earns_full_marks(self):
        assert shares(13, "procedure", self.with_threshold(self.held_out_threshold)) == [1, 1]

    def test_a_threshold_from_the_notebooks_training_set_does_not_pay(self):
        nines = [master(13).assignment.namespace[name] for name in ("X_train", "y_train")]
        procedure = self.with_threshold(lambda X, y, miss: self.held_out_threshold(*nines, miss))
        assert shares(13, "procedure", procedure) == [0.5, 0.5]

    def test_a_needlessly_dear_rule_earns_a_part(self):
        # This cut suits calibrated scores, which these are not.
        procedure = self.with_threshold(lambda X, y, miss: (1 - miss) / (1 + miss))
        assert shares(13, "procedure", procedure) == [0.75, 0.75]

    @pytest.mark.parametrize(("power", "share"), [(1, 1), (2.35, 0.75)])
    def test_an_overstated_price_of_a_miss_costs_a_point(self, power, share):
        def procedure(X, y, miss):
            model = LinearClassifier().fit(X, y)
            return model.coef_[0], -model.intercept_[0] - math.log(miss**power)

        assert shares(13, "procedure", procedure) == [share, share]


UNTIED = """def pr_points(y, score):
    hits = np.cumsum(y[np.argsort(-score)] > 0)
    return hits / np.arange(1, len(y) + 1), hits / hits[-1]"""
UNCONVERTED = """def fit_rule(X, y, tau):
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    Z = (X - X.mean(axis=0)) / spread
    w = np.linalg.solve(Z.T @ Z + tau / 2 * np.eye(len(spread)), Z.T @ y)
    return w, -y.mean()"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "helper", "source", "caller", "lost"),
    [
        (11, "pr_points", UNTIED, "average_precision", 1),
        (13, "fit_rule", UNCONVERTED, "procedure", 2),
    ],
    ids=["pr_points", "fit_rule"],
)
def test_a_wrong_helper_is_named_and_paid_for_once(
    number, helper, source, caller, lost, grade, tmp_path, monkeypatch
):
    cells = notebook(number, **{helper: source})
    shown = forecasts(cells, tmp_path, monkeypatch)
    assert shown[helper].verdict.points_of(2) == 2 - lost
    assert f"relies on your {helper}" in " ".join(shown[caller].remarks)
    scores = grade({"ann": cells}, master=SETS[number]).scores()
    assert scores == {"ann": f"{total(number) - lost}"}
