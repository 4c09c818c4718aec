"""Right and wrong answers to sets 6 to 10: the self-check and the grader give each its due."""

import functools
import itertools
import math
import statistics
from fractions import Fraction

import numpy as np
import pytest
from scipy import special, stats
from set_answers import (
    EverySet,
    dot,
    margins,
    master,
    means_and_deviations,
    ridge,
    right,
    shares,
    wrong,
)
from sklearn import metrics
from sklearn.linear_model import ElasticNet


@right(6)
def decay_epoch(X, y, w, w0, eta, tau):
    for i in range(len(y)):
        slope = -special.expit(-y[i] * (dot(w, X[i]) - w0)) * y[i]
        w, w0 = w - eta * (slope * X[i] + tau / len(X) * w), w0 + eta * slope
    return w, w0


right(6)(ridge)


@right(6, "ridge")
def ridge_by_covariance(X, y, tau):
    centre = X.mean(axis=0)
    X -= centre
    w = np.linalg.solve(np.cov(X.T, bias=True) + tau / len(y) / 2 * np.eye(len(centre)), y @ X)
    return w / len(y), w @ centre / len(y) - y.mean()


@right(6)
def kept_epoch(risks, patience):
    best, kept, idle = math.inf, 0, 0
    while risks and idle < patience:
        idle += 1
        if (risk := risks.pop(0)) < best:
            best, kept, idle = risk, kept + idle, 0
    return kept


@right(6)
def cv_risk(X, y, alpha, fold):
    risks = []
    for k in set(fold):
        X -= X[fold != k].mean(axis=0)
        X /= X[fold != k].std(axis=0)
        rule = ridge(X[fold != k], y[fold != k], alpha * sum(fold != k))
        risks.append(np.mean([(1 - M) ** 2 for M in margins(X[fold == k], y[fold == k], *rule)]))
    return statistics.fmean(risks)


@right(7)
def register_risk(scores, y, missed):
    ways = [special.log_expit(scores), special.log_expit(-scores)]
    chances = [np.where(y > 0, 1 - missed, missed), y < 0]
    return -special.logsumexp(ways, b=chances, axis=0).sum()


@wrong(7, "register_risk", 1 / 2)
def register_risk_by_probabilities(scores, y, missed):
    recorded = (1 - missed) * special.expit(scores)
    return -np.log(np.where(y > 0, recorded, 1 - recorded)).sum()


@right(7)
def normal_rule(X, y):
    plus, minus, deviations = means_and_deviations(X, y)
    inverse, share = np.linalg.inv(np.cov(deviations.T, bias=True)), np.mean(y > 0)
    w0 = (plus @ inverse @ plus - minus @ inverse @ minus) / 2 - special.logit(share)
    return inverse @ (plus - minus), w0


@right(7)
def log_joint(X, y, w, sigma):
    return special.log_expit(margins(X, y, w, 0)).sum() + stats.norm.logpdf(w, 0, sigma).sum()


@right(7)
def grid_evidence(X, y, sigma, grid):
    logs = special.log_expit(np.outer(grid, X.squeeze() * y)).sum(axis=1)
    return special.logsumexp(logs + stats.norm.logpdf(grid, 0, sigma), b=np.diff(grid).mean())


@right(7)
def renewed_tau(X, w, tau):
    X *= 0.5 / np.cosh(X @ w / 2)[:, None]
    curvatures = np.linalg.eigvalsh(X.T @ X)
    return sum(curvatures / (curvatures + tau)) / np.linalg.norm(w) ** 2


def soft_threshold(z, b):
    return z - np.clip(z, -b, b)


@right(8)
def imbalance(w, T, tau):
    T -= np.clip(T, np.where(w > 0, tau, -tau), np.where(w < 0, -tau, tau))
    return abs(T)


@right(8)
def largest_tau(X, y, r):
    plus, minus, _ = means_and_deviations(X, y)
    return 4 * sum(y > 0) * sum(y < 0) / len(y) * max(abs(plus - minus)) / r


@right(8)
def onto_diamond(z, c):
    low, high = 0, max(abs(z))
    for _ in range(60):
        b = (low + high) / 2
        low, high = (b, high) if sum(abs(soft_threshold(z, b))) > c else (low, b)
    return soft_threshold(z, high)


@right(8)
def elastic_step(w, gradient, eta, alpha, r):
    w -= eta * gradient
    w /= 1 + eta * alpha * (1 - r)
    return soft_threshold(w, alpha * r / (1 / eta + alpha * (1 - r)))


@right(8)
def quadratic_map(X):
    return [[*x, *map(math.prod, itertools.combinations_with_replacement(x, 2))] for x in X]


def counts(y, scores, theta):
    scores -= theta
    return np.bincount(2 * (scores < 0) + (y < 0), minlength=4)


@right(9)
def allowed_alarms(negatives, limit, chance):
    return np.sum(stats.binom.cdf(np.arange(negatives), negatives, limit) <= chance) - 1


@right(9)
def behind_the_alarms(sensitivity, specificity, alarms):
    prevalence = np.interp(alarms, [1 - specificity, sensitivity], [0, 1])
    log_odds = special.logit(prevalence) + math.log(sensitivity / (1 - specificity))
    return prevalence, special.expit(log_odds)


@right(9, "cheapest_threshold")
def cheapest_score(y, scores, miss, false_alarm):
    def cost(theta):
        return dot([0, false_alarm, miss, 0], counts(y, scores.copy(), theta)) / len(y)

    return max([*scores, math.inf], key=lambda theta: (-cost(theta), theta))


@right(10)
def roc_points(y, score, weight):
    cuts = [math.inf, *sorted(set(score), reverse=True)]
    for label in (-1, 1):
        weight[y == label] /= weight[y == label].sum()
    return [[weight[(y == label) & (score >= cut)].sum() for cut in cuts] for label in (-1, 1)]


@right(10)
def hull_corners(fp, tp):
    """From each corner, go to the furthest of the points that are seen at the steepest angle."""
    corners = [0]
    while (here := corners[-1]) < len(fp) - 1:
        rises, runs = (tp - tp[here]).tolist(), (fp - fp[here]).tolist()
        ahead = range(here + 1, len(fp))
        corners.append(max(ahead, key=lambda k: (Fraction(rises[k], rises[k] + runs[k]), k)))
    return corners


@right(10)
def placements_by_grade(positives, negatives):
    credit = np.triu(np.ones((len(positives),) * 2)) - np.eye(len(positives)) / 2
    return credit @ (negatives / sum(negatives)), positives / sum(positives) @ credit


@right(10)
def positives_needed(V, W, negatives, target, most=10**5):
    tried = np.arange(1, most + 1)
    errors = np.sqrt(statistics.variance(V) / tried + statistics.variance(W) / negatives)
    return tried[errors <= target][0] if errors[-1] <= target else -1


@right(10, "positives_needed")
def positives_by_deviations(V, W, negatives, target):
    floor = stats.tstd(W) / math.sqrt(negatives)
    return -1 if floor >= target else math.ceil(stats.tvar(V) / (target**2 - floor**2))


wrong(10, "positives_needed", 2 / 3)(functools.partial(positives_needed, most=1000))


@pytest.mark.parametrize("number", range(6, 11))
class TestEverySet(EverySet):
    pass


def test_a_character_counts_as_what_it_looks_like():
    assert shares(10, "useless_order", "−+" * 4 + "−" * 12) == [1, 1]


def test_an_unrounded_count_of_weights_is_right():
    assert (
        shares(7, "tau_and_count", [4.1, 23.2]) == shares(7, "tau_and_count", [4.1, 23]) == [1, 1]
    )


def answer(number, name):
    return master(number).assignment.tasks[name].solution


def test_the_three_terms_add_up_and_the_factor_is_the_best():
    *terms, factor = answer(6, "terms_and_factor")
    factors = np.linspace(0, 1, 101)
    scores = np.outer(factors, [-0.4, 0.8, 2])
    losses = np.mean(0.75 * (1 - scores) ** 2 + 0.25 * (1 + scores) ** 2, axis=1)
    assert [sum(terms), factor] == pytest.approx([losses[-1], factors[losses.argmin()]])


def test_large_weights_do_no_harm_on_a_large_sample():
    few, peak, many = answer(6, "price_of_no_penalty")
    assert peak > few > 1 > many
    X, y, _ = master(6).assignment.namespace["first_tumours"](400)
    weak, strong = (ridge(stats.zscore(X), y, 400 * alpha)[0] for alpha in (1e-6, 0.5))
    assert np.linalg.norm(weak) > 10 * np.linalg.norm(strong)


def test_only_one_loss_is_a_likelihood_with_any_factor():
    losses = {
        "a": lambda M: np.logaddexp(0, -M) ** 2,
        "b": lambda M: np.logaddexp(0, 1 - M),
        "c": lambda M: -3 * np.log(np.pi / 2 + np.arctan(M)),
        "d": lambda M: np.maximum(1 - M, 0) ** 2,
    }
    f, b = np.array([0, 0.5, 1, 2, 1e4]), np.arange(1, 3000)[:, None] / 300

    def least_spread(loss):
        return np.ptp(np.logaddexp(-b * loss(f), -b * loss(-f)), axis=1).min()

    flat = [letter for letter, loss in losses.items() if least_spread(loss) < 1e-3]
    assert flat == [answer(7, "loss_with_a_model")]


def elastic_net(X, y, tau, r):
    return ElasticNet(tau / len(y) / 2, l1_ratio=r, tol=1e-12, max_iter=10**5).fit(X, y).coef_


def test_a_pair_is_accepted_exactly_if_the_lasso_uses_its_second_feature():
    rng, seen = np.random.default_rng(0), set()
    for rows in rng.uniform(-3, 3, (40, 4, 2)):
        rows[3, 1] = rows[:2, 1].sum() - rows[2, 1]
        is_used = elastic_net(rows, np.array([1, 1, -1, -1]), 1, 1)[1] != 0
        assert shares(8, "helpful_pair", rows.tolist()) == [is_used] * 2
        seen.add(is_used)
    assert seen == {False, True}


def test_the_terms_kept_are_those_of_scikit_learn():
    given = master(8).assignment.namespace
    X, y = stats.zscore(quadratic_map(given["birds"])), given["species"]
    rules = [elastic_net(X, y, largest_tau(X, y, r) / 10, r) for r in (1, 0.05)]
    assert answer(8, "terms_kept") == [np.count_nonzero(rule) for rule in rules]
    assert np.count_nonzero(rules[0]) < np.count_nonzero(rules[1])


def test_the_missing_rates_are_those_of_the_reported_test():
    y, called = np.repeat([[1, -1, 1, -1], [1, 1, -1, -1]], [30, 20, 10, 140], axis=1)
    reported = metrics.precision_score, metrics.recall_score, metrics.accuracy_score
    assert [rate(y, called) for rate in reported] == pytest.approx([0.6, 0.75, 0.85])
    assert answer(9, "missing_rates") == pytest.approx(
        [
            metrics.recall_score(y, called, pos_label=-1),
            metrics.fbeta_score(y, called, beta=2),
            metrics.balanced_accuracy_score(y, called, adjusted=True),
            metrics.matthews_corrcoef(y, called),
        ]
    )


def test_f1_is_outvoted_only_where_it_is_low():
    tp, fp = np.mgrid[:21, :81].reshape(2, -1)
    accuracy, youden, f1 = tp - fp, 4 * tp - fp, 2 * tp / (20 + tp + fp)
    wins = (accuracy[:, None] > accuracy) & (youden[:, None] > youden) & (youden > 0)
    first, second = np.nonzero(wins & (f1[:, None] < f1))
    assert 0 < f1[second].max() < 0.4
    found = [[tp[k], fp[k]] for k in (first[-1], second[-1])]
    assert shares(9, "outvoted_rules", found) == [1, 1]
    assert shares(9, "outvoted_rules", found[::-1]) == [0, 0]


def test_a_bootstrap_of_patients_weighs_each_row_by_its_patients_draws():
    given = master(10).assignment.namespace
    areas = []
    for drawn in given["patient_draws"]:
        times = np.bincount(drawn, minlength=60)[given["patient"]]
        areas.append(
            metrics.roc_auc_score(given["diagnosis"], given["readings"], sample_weight=times)
        )
    by_rows, by_patients = answer(10, "two_errors")
    assert by_patients == pytest.approx(np.std(areas))
    assert round(by_patients / by_rows, 1) == 2
