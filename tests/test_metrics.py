import io
import math
import os
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import astuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.spatial import ConvexHull
from sklearn import metrics as peer
from sklearn.calibration import calibration_curve

from lincls import curves, metrics


def tied_sample(seed, length=40):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 0, 1, 1, rng.integers(2, size=length - 4)]
    return y, rng.normal(y).round(1), rng.integers(1, 4, length)


@pytest.mark.parametrize("weighted", [False, True])
def test_every_rate_at_every_threshold_is_scikit_learns(weighted):
    y, score, weights = tied_sample(0)
    options = {"sample_weight": weights if weighted else None}
    table = metrics.confusions(y, score, **options)
    assert len(table) == len(set(score)) + 1
    for row in table:
        called = score >= row.threshold
        single = metrics.confusion(y, score, row.threshold, **options)
        counts = peer.confusion_matrix(y, called, **options).ravel().tolist()
        assert (
            [row.tn, row.fp, row.fn, row.tp]
            == [single.tn, single.fp, single.fn, single.tp]
            == counts
        )
        expected = {
            "accuracy": peer.accuracy_score(y, called, **options),
            "precision": peer.precision_score(y, called, zero_division=np.nan, **options),
            "recall": peer.recall_score(y, called, **options),
            "specificity": peer.recall_score(y, called, pos_label=0, **options),
            "f1": peer.f1_score(y, called, **options),
            "mcc": peer.matthews_corrcoef(y, called, **options),
            "balanced_accuracy": peer.balanced_accuracy_score(y, called, **options),
            "youden": peer.balanced_accuracy_score(y, called, adjusted=True, **options),
        }
        assert {name: getattr(row, name) for name in expected} == pytest.approx(
            expected, nan_ok=True
        )
    for beta in (0.5, 2):
        expected = [peer.fbeta_score(y, score >= t, beta=beta, **options) for t in table.threshold]
        assert table.f_beta(beta) == pytest.approx(expected)
    assert table.mcc.tolist() == [row.mcc for row in table]


@pytest.mark.parametrize(
    ("y", "options", "counts"),
    [
        ([1, 1, 1], {}, (2, 0, 1, 0)),
        ([-1, -1, -1], {}, (0, 2, 0, 1)),
        (["well"] * 3, {"pos_label": "ill"}, (0, 2, 0, 1)),
        ([0, 1, 1], {"sample_weight": [0, 1, 2]}, (3, 0, 0, 0)),
    ],
)
def test_a_batch_with_one_class_is_counted(y, options, counts):
    found = metrics.confusion(y, [1, 2, 3], 2, **options)
    assert (found.tp, found.fp, found.fn, found.tn) == counts
    assert math.isnan(found.specificity if found.tp else found.recall)
    assert "youden nan" in repr(found)
    assert len(found.plot(Figure().subplots()).texts) == 4


@pytest.mark.parametrize("seed", range(30))
def test_the_best_thresholds_are_those_of_exact_fractions_and_the_highest_wins(seed):
    y, score, _ = tied_sample(seed, length=12)
    P, N = int(y.sum()), int((1 - y).sum())
    rows = [(t, int(y[score >= t].sum()), int((1 - y)[score >= t].sum())) for t in score]
    table = metrics.confusions(y, score)
    youden = max((Fraction(tp, P) - Fraction(fp, N), t) for t, tp, fp in rows)
    f1 = max((Fraction(2 * tp, tp + fp + P), t) for t, tp, fp in rows)
    saving = max((3 * tp - fp, t) for t, tp, fp in [*rows, (math.inf, 0, 0)])
    assert table.best_youden().threshold == youden[1]
    assert table.best_f1().threshold == f1[1]
    assert table.best_cost(miss=0.3, false_alarm=0.1).threshold == saving[1]


def test_a_threefold_tie_in_youdens_index():
    best = metrics.confusions([1, 0, 1, 0, 1, 0], [6, 5, 4, 3, 2, 1]).best_youden()
    assert (best.threshold, best.youden) == (6, pytest.approx(1 / 3))


def test_a_chosen_threshold_can_be_applied_even_with_infinite_scores():
    y, score = [0, 1], [np.inf, 0]
    best = metrics.confusions(y, score).best_cost(false_alarm=9)
    assert metrics.confusion(y, score, best.threshold).cost(false_alarm=9) == best.cost(
        false_alarm=9
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_hull_is_that_of_qhull(seed):
    y, score, weights = tied_sample(seed)
    curve = curves.roc(y, score, sample_weight=weights if seed % 2 else None)
    points = np.r_[np.c_[curve.fpr, curve.tpr], [[1, 0]]]
    under = points[points[:, 1] >= points[:, 0]]
    expected, hull = ConvexHull(np.r_[under, [[1, 0]]]), curve.hull()
    assert hull.auc == pytest.approx(expected.volume)
    assert len(hull.fpr) == len(expected.vertices) - 1
    assert set(hull.thresholds) <= set(curve.thresholds)


@pytest.mark.parametrize("unit", [1, 0.25, 2.0**-1000, 2.0**1000])
def test_the_hull_has_exactly_the_corners_that_whole_numbers_give(unit):
    rng = np.random.default_rng(0)
    for _ in range(60):
        sizes = rng.integers(1, 4, size=(30, 2)) * rng.choice([1, 7, 49], size=(30, 1))
        y, score = np.tile([1, 0], 30), np.repeat(-np.arange(30), 2)
        points, corners = np.r_[[[0, 0]], sizes.cumsum(axis=0)].tolist(), [0]
        while corners[-1] < 30:  # The next corner is the farthest point of the steepest slope.
            up, right = points[corners[-1]]
            slopes = [
                (Fraction(points[k][0] - up, points[k][1] - right), k)
                for k in range(corners[-1] + 1, 31)
            ]
            corners.append(max(slopes)[1])
        hull = curves.roc(y, score, sample_weight=unit * sizes.ravel()).hull()
        assert hull.thresholds[1:].tolist() == [1 - k for k in corners[1:]]


def pair_table(y, score):
    return (np.sign(score[y == 1, None] - score[y == 0]) + 1) / 2


def variance_from_pairs(table):
    return sum(table.mean(axis=k).var(ddof=1) / table.shape[1 - k] for k in (0, 1))


@pytest.mark.parametrize("seed", range(10))
def test_delong_against_the_table_of_all_pairs(seed):
    y, first, other = tied_sample(seed)
    second, one = first / 2 + other, metrics.auc_interval(y, first, level=0.8, method="delong")
    table = pair_table(y, first)
    assert (one.auc, one.se**2) == pytest.approx((table.mean(), variance_from_pairs(table)))
    assert (one.low, one.high) == pytest.approx(stats.norm.interval(0.8, one.auc, one.se))
    table -= pair_table(y, second)
    z = table.mean() / math.sqrt(variance_from_pairs(table))
    assert metrics.compare_aucs(y, first, second, method="delong").p_value == pytest.approx(
        2 * stats.norm.sf(abs(z))
    )


def test_the_level_is_neither_missed_nor_exceeded_on_large_samples():
    rng, y, truth = np.random.default_rng(0), np.arange(300) % 3 == 0, stats.norm.cdf(0.5)
    covered = rejected = 0
    for _ in range(1000):
        first, second = rng.normal(y) + rng.normal(size=(2, 300))
        interval = metrics.auc_interval(y, first)
        covered += interval.low < truth < interval.high
        rejected += metrics.compare_aucs(y, first, second).p_value < 0.05
    assert 930 < covered < 970
    assert 30 < rejected < 70


def scores_with_auc(kind, auc, y, rng):
    """Scores whose true AUC is known."""
    noise, q = rng.normal(size=(500, len(y))), stats.norm.ppf(auc)
    if kind == "normal":
        return noise + y * q * 2**0.5
    if kind == "unequal":
        return np.where(y, 4 * noise + q * 17**0.5, noise)
    if kind == "exponential":
        return rng.exponential(np.where(y, auc / (1 - auc), 1), noise.shape)
    if kind == "two values":
        return noise > np.where(y, -q, q)
    return np.where(y, np.where(noise > -q, 99, -99), noise)  # A few positives lie at the bottom.


@pytest.mark.parametrize("kind", ["normal", "unequal", "exponential", "two values", "rare"])
@pytest.mark.parametrize(
    ("sizes", "auc"), [((10, 10), 0.8), ((15, 100), 0.95), ((20, 500), 0.99), ((100, 10), 0.9)]
)
def test_the_interval_of_auc_keeps_its_level_in_small_samples(kind, sizes, auc):
    y = np.repeat([1, 0], sizes)
    samples = scores_with_auc(kind, auc, y, np.random.default_rng(0))
    found = [metrics.auc_interval(y, score) for score in samples]
    assert np.mean([one.low <= auc <= one.high for one in found]) >= 0.92


@pytest.mark.parametrize("kinds", [("normal", "normal"), ("rare", "exponential")])
@pytest.mark.parametrize("aucs", [(0.6, 0.6), (0.95, 0.95), (0.99, 0.8)])
def test_the_comparison_keeps_its_level_in_small_samples(kinds, aucs):
    y, rng = np.repeat([1, 0], [10, 100]), np.random.default_rng(0)
    samples = (scores_with_auc(kind, auc, y, rng) for kind, auc in zip(kinds, aucs, strict=True))
    found = [metrics.compare_aucs(y, *pair) for pair in zip(*samples, strict=True)]
    assert np.mean([one.low <= aucs[0] - aucs[1] <= one.high for one in found]) >= 0.92
    assert all((one.p_value < 0.05) == (one.low > 0 or one.high < 0) for one in found)


@pytest.mark.parametrize("sizes", [(2, 2), (10, 500), (500, 30)])
def test_a_perfect_order_has_the_exact_interval_of_the_smaller_class(sizes):
    y, end = np.repeat([1, 0], sizes), 0.025 ** (1 / min(sizes))
    right, wrong = metrics.auc_interval(y, y), metrics.auc_interval(y, -y)
    assert (right.low, right.high, wrong.low, wrong.high) == pytest.approx((end, 1, 0, 1 - end))


def test_large_samples_get_nearly_delongs_intervals():
    y, rng = np.arange(5000) % 3 == 0, np.random.default_rng(0)
    first, second = rng.normal(2 * y) + rng.normal(size=(2, 5000))
    for judge, scores in [(metrics.auc_interval, [first]), (metrics.compare_aucs, [first, second])]:
        ours, textbook = judge(y, *scores), judge(y, *scores, method="delong")
        assert 1 < (ours.high - ours.low) / (textbook.high - textbook.low) < 1.03


def test_four_objects_prove_nothing():
    y, perfect = [0, 0, 1, 1], [1, 2, 3, 4]
    for rival in ([1, 1, 1, 1], perfect[::-1], perfect):
        found, back = (
            metrics.compare_aucs(y, perfect, rival),
            metrics.compare_aucs(y, rival, perfect),
        )
        assert found.p_value == back.p_value >= 0.5
        assert found.low == pytest.approx(-back.high)
        assert found.low < 0 < found.high
    assert math.isnan(metrics.compare_aucs(y, perfect, [1] * 4, method="delong").p_value)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 5])
def test_log_loss_and_brier_are_scikit_learns(classes, weighted):
    rng, names = np.random.default_rng(classes), np.array(list("abcde"))[:classes]
    y, table = rng.choice(names, 50), rng.dirichlet(np.ones(classes), 50)
    options = {"sample_weight": rng.integers(3, size=50) if weighted else None}
    for ours, theirs in [(metrics.log_loss, peer.log_loss), (metrics.brier, peer.brier_score_loss)]:
        expected = pytest.approx(theirs(y, table, **options))
        assert ours(y, table, **options) == expected
        assert ours(pd.Series(y), pd.DataFrame(table), **options) == expected
        assert ours(y, table[:, ::-1].tolist(), classes=names[::-1], **options) == expected
        assert ours(y[:1], table[:1], classes=names) == pytest.approx(
            theirs(y[:1], table[:1], labels=names)
        )
        if classes == 2:
            assert ours(y, table[:, 0], pos_label="a", **options) == expected
            assert ours(np.where(y == "b", 1, -1), table[:, 1:], **options) == expected


def test_log_loss_clips_nothing():
    assert metrics.log_loss([1], [1e-300]) == pytest.approx(300 * math.log(10))
    assert metrics.log_loss([0, 1], [1, 1]) == math.inf
    assert str(metrics.log_loss([0, 1], [1, 1], sample_weight=[0, 1])) == "0.0"


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_reliability_is_scikit_learns_and_weights_repeat_rows(strategy):
    rng, options = np.random.default_rng(0), {"bins": 8, "strategy": strategy}
    p = np.r_[0, 0.25, 0.5, rng.random(397) * 0.6]
    y, weights = rng.random(400) < p, rng.integers(4, size=400)
    curve = curves.reliability(y, p, **options)
    expected = calibration_curve(y, p, n_bins=8, strategy=strategy)
    np.testing.assert_allclose([curve.observed, curve.predicted], expected)
    drawn = curve.plot(Figure().subplots()).lines[-1].get_data()
    np.testing.assert_allclose(drawn, expected[::-1])

    weighted = curves.reliability(y, p, sample_weight=weights, **options)
    repeated = curves.reliability(y.repeat(weights), p.repeat(weights), **options)
    np.testing.assert_allclose(astuple(weighted), astuple(repeated))
    assert repeated.count.sum() == weights.sum()


def f1(y, score):
    return 2 * np.sum((y > 0) & (score >= 1.75)) / (np.sum(y > 0) + np.sum(score >= 1.75))


@pytest.mark.parametrize("metric", [metrics.average_precision, f1])
def test_the_bootstrap_keeps_its_level_where_most_samples_look_perfect(metric):
    """Plain percentiles cover half of these samples for AP, and seven in ten for F1."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=200_000)
    score = rng.normal(3.5 * y)
    truth, samples = metric(y, score), np.arange(50 * 30).reshape(50, 30)
    found = [metrics.bootstrap(metric, y[rows], score[rows], resamples=100) for rows in samples]
    assert np.mean([one.low <= truth <= one.high for one in found]) >= 0.92


def test_the_bootstrap_of_a_large_sample_is_scipys():
    y, score, weights = tied_sample(0, length=1500)
    errors = (y != (score >= 0.5)) * weights

    def error_rate(y, score, sample_weight, pos_label):
        return np.average((y == pos_label) != (score >= 0.5), weights=sample_weight)

    options = {"sample_weight": weights, "pos_label": "ill", "level": 0.8}
    ours = metrics.bootstrap(error_rate, np.where(y, "ill", "well"), score, **options)
    theirs = stats.bootstrap(
        (errors, weights),
        lambda errors, weights, axis: errors.sum(axis) / weights.sum(axis),
        paired=True,
        confidence_level=0.8,
        n_resamples=2000,
        method="percentile",
        random_state=0,
    )
    assert ours.value == pytest.approx(errors.sum() / weights.sum())
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.002)


def test_the_bootstrap_takes_many_classes_even_rare_ones_and_obeys_its_seed():
    y, table = [0] * 20 + [1] * 20 + [2], np.random.default_rng(0).dirichlet([1, 1, 1], 41)
    one, same, other = (
        metrics.bootstrap(metrics.log_loss, y, table, resamples=50, seed=seed) for seed in (1, 1, 2)
    )
    assert one.low < one.value == metrics.log_loss(y, table) < one.high
    assert one == same != other


def test_plain_python_gives_the_same_without_numba():
    program = """
import numpy as np
from lincls import curves, metrics
rng = np.random.default_rng(0)
y, weights = rng.integers(2, size=400), rng.random(400)
p = rng.beta(1 + y, 2)
for score in (np.r_[np.inf, -np.inf, p[2:] - 0.5], p.round(1), (p * 2**62).astype(int) - 2**61):
    for options in ({}, {"sample_weight": weights}):
        roc, pr = curves.roc(y, score, **options), curves.pr(y, score, **options)
        print(roc.hull(), pr, roc.thresholds.tolist(), type(roc.auc), type(pr.average_precision))
        print(metrics.confusions(y, score, **options).best_f1())
print(metrics.auc_interval(y, p), metrics.compare_aucs(y, p, weights), curves.reliability(y, p))
print(metrics.bootstrap(metrics.roc_auc, y, p, resamples=40), metrics.log_loss(y, p))
"""
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", program]
    plain = subprocess.check_output(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONUTF8": "1"}, encoding="utf-8"
    )
    with redirect_stdout(io.StringIO()) as compiled:
        exec(program, {})
    assert plain == compiled.getvalue()


THIRDS = np.full((2, 3), 1 / 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.auc_interval([0, 0, 1], [1, 2, 3]), "two objects of each class"),
        (lambda: metrics.auc_interval([0, 0, 1, 1], [1, 2, 3, 4], level=95), "such as 0.95"),
        (lambda: metrics.auc_interval([0, 0, 1, 1], [1, 2, 3, 4], method="t"), "'delong'; got 't'"),
        (lambda: metrics.confusion(["ill"], [1], 0), "'ill', and pos_label= is not given"),
        (lambda: metrics.confusion([0, 1], [1, 2], 0).f_beta(-1), "beta must be"),
        (lambda: metrics.log_loss([0, 1], [0.5, 2.5]), "2.5 at position 1, not from 0 to 1"),
        (lambda: metrics.brier([0, 1], [0.5, np.nan]), "probability is NaN.* at position 1"),
        (lambda: metrics.brier([0, 1], THIRDS), r"3 columns, but the classes are \[0 1\]"),
        (lambda: metrics.brier([0, 7], THIRDS, classes=[0, 1, 2]), "label 7 must be in"),
        (lambda: metrics.brier([0, 1], THIRDS, classes=[0, 1, 1]), "label 1 .* exactly once"),
        (lambda: metrics.brier([0, 1], [[0.5, 0.5], [0.5, 0.6]]), "row 1 .* sum to 1"),
        (lambda: metrics.brier([0, 1], [[0.5, 0.5], [1, None]]), "row 1 .* nan"),
        (lambda: metrics.brier([0, 1], [[1.5, -0.5], [1, 0]]), "row 0 must hold probabilities"),
        (lambda: metrics.brier(["a", "b"], THIRDS, classes=[0, 1, 2]), "label 'a' must be in"),
        (lambda: curves.reliability([0, 1], [-1, 1]), "-1.0 at position 0, not from 0 to 1"),
        (lambda: curves.reliability([0, 1], [0, 1], bins=0), "bins must be"),
        (lambda: metrics.bootstrap(f1, [1, 1], [1, 2]), "only one class"),
        (lambda: metrics.bootstrap(f1, [0, 1], [1, 2], resamples=9), "resamples must be"),
        (lambda: metrics.bootstrap(f1, [0, 1], [0, 1], resamples=40), "0 on nearly every resample"),
        (lambda: metrics.bootstrap(metrics.log_loss, [0, 1], [1, 1]), "whole sample .* got inf"),
        (lambda: metrics.confusion([0, 1], [1, 2], np.nan), "threshold is NaN"),
        (lambda: metrics.confusions([0, 1], [1, 2]).best_cost(miss=-1), "miss must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_results_plot_what_they_hold():
    y, score, other = tied_sample(0)
    table, interval = metrics.confusions(y, score), metrics.auc_interval(y, score)
    axes = iter(Figure().subplots(4))
    np.testing.assert_array_equal(table.plot(next(axes)).lines[0].get_ydata(), table.recall[1:])
    row = table.best_f1()
    assert [int(t.get_text()) for t in row.plot(next(axes)).texts] == [
        row.tp,
        row.fn,
        row.fp,
        row.tn,
    ]
    for result in (interval, metrics.compare_aucs(y, score, other)):
        (bar,) = result.plot(next(axes)).collections[0].get_segments()
        assert bar[:, 0] == pytest.approx([result.low, result.high])
    assert "..." in repr(metrics.confusions(np.arange(99) % 2, np.arange(99)))


@pytest.mark.parametrize("metric", [metrics.log_loss, metrics.brier])
def test_a_frame_of_probabilities_is_read_by_its_column_names(metric):
    y, table = ["b", "a", "b"], np.array([[0.2, 0.7, 0.1], [0.5, 0.3, 0.2], [0.1, 0.6, 0.3]])
    frame = pd.DataFrame(table, columns=["a", "b", "c"])[["b", "c", "a"]]
    assert metric(y, frame) == pytest.approx(metric(y, table, classes=["a", "b", "c"]))
