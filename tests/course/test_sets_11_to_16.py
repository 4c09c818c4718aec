"""Right and wrong answers to sets 11 to 16: the self-check and the grader give each its due."""

import functools
import itertools
import math
import statistics

import numpy as np
import pytest
from scipy import optimize, special, stats
from set_answers import (
    SETS,
    EverySet,
    dot,
    forecasts,
    margins,
    master,
    notebook,
    ridge,
    right,
    shares,
    total,
    verdicts,
    wrong,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score


@right(11)
def top_k(y, score, k):
    """By trying every way to fill the cut."""
    edge = sorted(score)[-k]
    sure = list(y[score > edge])
    cuts = ([*sure, *rest] for rest in itertools.combinations(y[score == edge], k - len(sure)))
    hits = np.mean([cut.count(1) for cut in cuts])
    return hits / k, hits / list(y).count(1)


@wrong(11, "top_k", 1 / 2)
def taking_the_whole_group(y, score, k):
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
def ap_at(y, score, prevalence):
    weight = np.where(y > 0, prevalence / np.sum(y > 0), (1 - prevalence) / np.sum(y < 0))
    return np.mean([np.average(y > 0, weights=weight * (score >= own)) for own in score[y > 0]])


@right(12)
def pair_margins(X, y, w):
    return [[dot(w, a - b) for b in X[y < 0]] for a in X[y > 0]]


@right(12)
def disorder_bound(X, y, w):
    M = np.array(pair_margins(X, y, w))
    return np.mean(np.maximum(-M, 0) / np.log(2) + np.log2(1 + np.exp(-abs(M))))


@right(12)
def pair_step(w, positive, negative, eta, alpha):
    slope = -(1 - np.tanh(dot(w, positive - negative) / 2) ** 2) / 2
    return w - eta * (slope * (positive - negative) + alpha * w)


@wrong(12, "pair_step", 2 / 3)
def overflowing_step(w, positive, negative, eta, alpha):
    power = np.exp(w @ (positive - negative))
    return (1 - eta * alpha) * w + eta * 2 * power / (1 + power) ** 2 * (positive - negative)


@right(12)
def pair_gradient(X, y, w):
    """By a complex step in the pair risk, with no formula for its slope."""

    def risk(v):
        M = np.array(pair_margins(X, y, v))
        sign = np.where(M.real < 0, -1, 1)
        return np.mean(np.log(1 + np.exp(-sign * M)) - (sign < 0) * M)

    return [risk(w + 1e-20j * axis).imag * 1e20 for axis in np.eye(len(w))]


@right(13)
def indicators(known, values, least):
    common = sorted(v for v in set(known) if list(known).count(v) >= least)
    return np.eye(len(common) + 1)[[common.index(v) if v in common else -1 for v in values]]


@right(13)
def filled(known, values):
    middle = statistics.median(v for v in known if not math.isnan(v))
    return [[middle, 1] if math.isnan(v) else [v, 0] for v in values]


@right(13)
def fit_rule(X, y, miss, tau):
    repeats = np.where(y > 0, miss, 1)
    return ridge(X.repeat(repeats, axis=0), y.repeat(repeats), tau)


@right(13)
def paired_costs(first, second, y, miss):
    excess = np.where(y > 0, -miss, 1) * (1000 * (second >= 0) - 1000 * (first >= 0))
    return excess.mean(), stats.sem(excess)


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
def primal_and_dual(G, y, alpha, C, w0):
    """With explicit features, recovered from the Gram matrix."""
    squares, axes = np.linalg.eigh(G)
    features = axes * np.sqrt(squares.clip(0))
    w = (alpha * y) @ features
    slack = sum(max(0, 1 - M) for M in margins(features, y, w, w0))
    return w @ w / 2 + C * slack, sum(alpha) - w @ w / 2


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


def reweighted_least_squares(X, y, updates):
    w = [np.zeros(X.shape[1])]
    for _ in range(updates + 1):
        root = 0.5 / np.cosh(X @ w[-1] / 2)
        inverse = np.linalg.pinv(root[:, None] * X)
        w.append(w[-1] + inverse @ (y * special.expit(-y * (X @ w[-1])) / root))
    return w[-2], np.linalg.norm(inverse, axis=1)


@right(15)
def newton(X, positives, totals, updates):
    y = np.concatenate([[1] * k + [-1] * (m - k) for k, m in zip(positives, totals, strict=True)])
    return reweighted_least_squares(X.repeat(totals, axis=0), y, updates)


@right(15)
def platt(s, y, s_new):
    line, _ = reweighted_least_squares(np.vander(s, 2), y, 30)
    return special.expit(np.polyval(line, s_new))


@right(15)
def isotonic(s, y):
    @functools.cache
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


@wrong(16, "train", 1 / 2)
def evening_the_batches_out(X, y, K, alpha, eta, B, epochs):
    W = np.zeros((K, X.shape[1]))
    for rows in np.array_split(np.arange(len(y)), -(-len(y) // B)) * epochs:
        shifted = np.exp(X[rows] @ W.T)
        surplus = shifted / shifted.sum(axis=1, keepdims=True) - np.eye(K)[y[rows]]
        W = W - eta * (surplus.T @ X[rows] / len(rows) + alpha * W)
    return W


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
def cheapest_answers(S, cost):
    answers = range(len(cost))
    return [min(answers, key=lambda k: dot(special.softmax(s), cost[:, k])) for s in S]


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


@pytest.mark.parametrize(
    ("number", "name", "answer", "words"),
    [
        (11, "rival_lists", ("-++-----", "+------+"), "must come first"),
        (11, "rival_lists", ("+-+-----", "-+-+----"), "loses by neither"),
        (11, "rival_lists", ("+--+----", "-++-----"), "strict winner"),
        (11, "rival_lists", ("+---+---", "--++----"), "prefer the same list"),
        (12, "misleading_sample", ([3, 4], [1, 2, 5]), "only 0.667"),
        (12, "misleading_sample", ([3, 4], [1, 2]), "No pair is reversed"),
        (12, "misleading_sample", ([2], [1, 1, 1, 1, 3]), "too mild"),
        (12, "misleading_sample", ([2], [1, 1, 1, 1, 6]), "at w = 0 exactly"),
        (12, "misleading_sample", ([1, 1, 1, 1, 30], [2, 3]), "changed places"),
        (12, "misleading_sample", ([5, 6, 7, 8, -99], [0]), "Correct"),
        (14, "no_kernel", ([0, 0.5, 5], [1, -1, 1]), "form groups"),
        (14, "no_kernel", ([0, 1, 2], [1, 1, 1]), "of one sign"),
        (14, "no_kernel", ([0, 1, 2], [1, -1, 3]), "not these c"),
        (14, "no_kernel", ([0, 1, 2], [2, -3, 2]), "Correct"),
    ],
)
def test_a_counter_example_is_told_what_it_lacks(number, name, answer, words):
    assert all(words in verdict.message for verdict in verdicts(number, name, answer))


def test_the_misleading_sample_has_its_least_pair_risk_below_zero():
    M = np.subtract.outer(*master(12).assignment.tasks["misleading_sample"].solution)
    assert optimize.minimize_scalar(lambda w: np.logaddexp(0, -w * M).mean()).x < 0


def given(number, *names):
    return [master(number).assignment.namespace[name] for name in names]


def says(number, *phrases):
    text = " ".join(cell.source for cell in master(number).cells if cell.kind == "markdown")
    assert [phrase for phrase in phrases if phrase not in text] == []


class TestModelAnswers:
    def test_the_pixels(self):
        ink, y, (by_ap, _, by_auc, _) = given(11, "ink", "is_seven", "best_pixels")
        rare, common = (y[ink[:, j] == 16] > 0 for j in (by_ap, by_auc))
        ap, auc = average_precision_score(y, -ink[:, 60]), roc_auc_score(y, -ink[:, 60])
        says(
            11,
            f"{rare.sum()} of the {len(rare)} pictures",
            f"{len(common)} pictures, of which only {common.sum()}",
            f"mean precision of {common.mean():.2f}",
            f"AP of {ap:.2f} and an AUC of {auc:.2f}",
        )

    def test_the_tumours(self):
        Z, y, (objects, pairs, best, logarithms) = given(12, "Z", "malignant", "four_aucs")
        assert abs(pairs - objects) < 0.002 < best - pairs < logarithms - pairs
        assert objects == pytest.approx(
            roc_auc_score(y, Z @ LogisticRegression(C=1e9).fit(Z, y).coef_[0]), abs=2e-4
        )
        says(
            12,
            "lie {:.0f} and {:.0f} standard".format(*np.sort(Z[y < 0, 0])[-2:]),
            f"beyond {math.ceil(Z[y > 0, 0].max())}.",
        )

    def test_the_rule_without_marriage(self):
        train, valid, y, y_valid, encoded = given(
            13, "train", "valid", "y_train", "y_valid", "encoded"
        )
        ((extra, error, men, women, men_after, women_after),) = given(13, "without_marriage")
        assert extra > 10 * error
        assert round(men - women) == round(men_after - women_after) == 16
        groups = [(y_valid > 0) & (valid["sex"] == sex) for sex in ("Male", "Female")]
        long_hours = [np.mean(valid["hours_per_week"][group] >= 45) for group in groups]
        assert round(long_hours[0], 1) == 0.5
        says(13, f"only {long_hours[1]:.0%} of the women", f"rest on {groups[1].sum()} people")
        X, X_valid = (encoded(part, ["workclass", "occupation"]) for part in (train, valid))
        lead = fit_rule(X, y, 4, 1)[0] * np.subtract(*(X_valid[g].mean(axis=0) for g in groups))
        age, _, hours, job = np.add.reduceat(lead, [0, 12, 27, 40])
        assert hours > job > age > 0

    def test_the_narrow_kernel(self):
        X, y, y_held, machines, errors = given(
            14, "X_train", "y_train", "y_held", "machines", "held_errors"
        )
        for sigma in (0.1, 1):
            assert (y * svm_scores(X, y, machines[sigma], 10, sigma, X) > 0).all()
        assert svm_scores(X, y, machines[0.1], 10, 0.1, X + 99).max() < 0
        assert errors[0] > 0.9 * np.sum(y_held > 0)
        says(14, f"its {len(y)} birds", f"the {np.sum(y_held > 0)} that were held out")

    def test_the_pile(self):
        pile, y = given(15, "s_pile", "y_valid")
        assert np.mean(y > 0) < 0.1
        says(15, f"only {len(pile)} pictures")

    def test_the_rare_digits(self):
        X, y, y_train, readers = given(16, "X_test", "y_test", "y_train", "readers")
        S, cost = X @ readers[0].T, (1 - np.eye(10)) / np.bincount(y_train)[:, None]
        assert not (S.argmax(axis=1) == y)[y >= 7].any()
        says(16, f"only {np.sum(y >= 7)} of the {len(y)} pictures")
        gains = [
            f1_score(y, cheapest_answers(S, cost), average=way)
            - f1_score(y, S.argmax(axis=1), average=way)
            for way in ("macro", "micro")
        ]
        assert gains == pytest.approx([0.1, 0], abs=0.015)


def card_of(lines, X, y, miss):
    w = np.zeros(X.shape[1])
    w[lines], w0 = fit_rule(X[:, lines], y, miss, 1)
    return w, w0


def by_least_loss(X, y, miss, count=5):
    """Forward selection by the fall of the squared loss, with Gram–Schmidt."""
    prices, lines = np.where(y > 0, miss, 1), []
    left = np.sqrt(prices)[:, None] * np.c_[X - np.average(X, axis=0, weights=prices), y]
    for _ in range(count):
        lines.append(np.argmax(((left[:, -1] @ left) ** 2 / (np.sum(left**2, axis=0) + 1))[:-1]))
        new = left[:, lines[-1]]
        left = left - np.outer(new, new @ left / (new @ new))
    return card_of(lines, X, y, miss)


def by_correlation(X, y, miss):
    merits = abs((y - y.mean()) @ X) / X.std(axis=0).clip(1e-9)
    return card_of(np.argsort(-merits)[:5], X, y, miss)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("procedure", "share", "words"),
    [
        (by_least_loss, 1, "Tier 3"),
        (by_correlation, 1 / 2, "Tier 2"),
        (functools.partial(by_least_loss, count=1), 1 / 4, "Tier 1"),
        (functools.partial(by_least_loss, count=6), 0, "More than five"),
        (lambda X, y, miss: by_least_loss(X, y, 1), 0, "let miss into the fit"),
        (lambda X, y, miss: (np.zeros(X.shape[1]), 0), 0, "at most 500"),
    ],
    ids=["forward", "one by one", "one line", "six lines", "no price", "everybody"],
)
def test_a_better_card_earns_more(procedure, share, words):
    for verdict in verdicts(13, "procedure", procedure):
        assert verdict.share == share
        assert words in verdict.message


UNTIED = """def pr_points(y, score):
    hits = np.cumsum(y[np.argsort(-score)] > 0)
    return hits / np.arange(1, len(y) + 1), hits / hits[-1]"""
INTERCEPT = """def fit_rule(X, y, miss, tau):
    Z, c = np.c_[X, np.ones(len(y))], np.where(y > 0, miss, 1)
    w = np.linalg.solve(Z.T * c @ Z + np.diag([tau / 2] * X.shape[1] + [0]), Z.T * c @ y)
    return w[:-1], w[-1]"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "helper", "source", "caller", "lost"),
    [
        (11, "pr_points", UNTIED, "average_precision", 1),
        (13, "fit_rule", INTERCEPT, "procedure", 2),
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
