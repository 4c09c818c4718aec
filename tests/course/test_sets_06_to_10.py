"""Right and wrong answers to sets 6 to 10: the self-check and the grader give each its due."""

import functools
import itertools
import math
import statistics

import numpy as np
import pytest
from scipy import special, stats
from set_answers import (
    EverySet,
    dot,
    margins,
    means_and_deviations,
    ridge,
    right,
    shares,
    wrong,
)


@right(6)
def decay_step(w, w0, x, y, eta, tau, length, has_label=True):
    slope = -special.expit(-y * (dot(w, x) - w0)) * (y if has_label else 1)
    return w - eta * (slope * x + tau / length * w), w0 + eta * slope


wrong(6, "decay_step", 1 / 2)(functools.partial(decay_step, has_label=False))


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
def signal(X, y, w, w0):
    h = -2 * (1 - np.array(margins(X, y, w, w0))) * y * (X @ w)
    return h.mean() / abs(h).mean()


@right(6)
def cv_risk(X, y, tau, fold):
    losses = []
    for k in set(fold):
        X -= X[fold != k].mean(axis=0)
        X /= X[fold != k].std(axis=0)
        rule = ridge(X[fold != k], y[fold != k], tau)
        losses += [(1 - M) ** 2 for M in margins(X[fold == k], y[fold == k], *rule)]
    return statistics.fmean(losses)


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
def error_bars(X, w, tau):
    X *= 0.5 / np.cosh(X @ w / 2)[:, None]
    curvatures, axes = np.linalg.eigh(X.T @ X)
    return np.sqrt(axes**2 @ (1 / (curvatures + tau)))


@right(7)
def renewed_tau(X, w, tau):
    return (len(w) - tau * sum(error_bars(X, w, tau) ** 2)) / np.linalg.norm(w) ** 2


@right(8)
def soft_threshold(z, b):
    return np.sign(z) * np.maximum(abs(z) - b, 0)


@right(8)
def imbalance(w, T, tau):
    T -= np.clip(T, np.where(w > 0, tau, -tau), np.where(w < 0, -tau, tau))
    return abs(T)


@right(8)
def largest_tau(X, y):
    pulls = special.expit(-y * special.logit(np.mean(y > 0)))
    return max(abs(dot(pulls * y, f)) for f in X.T)


@right(8)
def elastic_step(w, gradient, eta, alpha, r):
    w -= eta * gradient
    w /= 1 + eta * alpha * (1 - r)
    return soft_threshold(w, alpha * r / (1 / eta + alpha * (1 - r)))


@right(8)
def quadratic_map(X):
    return [[*x, *map(math.prod, itertools.combinations_with_replacement(x, 2))] for x in X]


@right(9)
def counts(y, scores, theta):
    scores -= theta
    return np.bincount(2 * (scores < 0) + (y < 0), minlength=4)


@right(9)
def summaries(tp, fp, fn, tn):
    recall, specificity = tp / (tp + fn), tn / (tn + fp)
    f1 = statistics.harmonic_mean([tp / (tp + fp), recall]) if tp else 0
    return f1, (recall + specificity) / 2, recall + specificity - 1


@right(9, "precision_at")
def precision_by_odds(sensitivity, specificity, prevalence):
    return special.expit(special.logit(prevalence) + math.log(sensitivity / (1 - specificity)))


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
def least_cost(fpr, tpr, prevalence, miss, false_alarm):
    tpr *= miss * prevalence
    return miss * prevalence - max(tpr - fpr * false_alarm * (1 - prevalence))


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
