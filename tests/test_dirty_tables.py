"""Tables as they really come: sentinels, timestamps, rounded constants, text and dates."""

import numpy as np
import pandas as pd
import pytest
from samples import noisy_sample
from scipy import sparse

from lincls import LinearClassifier, LinearClassifierCV, datasets, losses, selection
from lincls.optimum import WildValueWarning
from lincls.scaling import Scaling

pytestmark = pytest.mark.filterwarnings("error::lincls.optimum.NotConvergedWarning")


def objective(model, X, y):
    """With τ = 1 on the user's own weights."""
    risk = losses.resolve(model.loss)(y * model.decision_function(X)).mean()
    w = model.coef_[0]
    return risk + {"l2": w @ w / 2, "l1": np.abs(w).sum(), None: 0}[model.penalty] / len(y)


def rare_class(length=3000):
    rng = np.random.default_rng(0)
    y = np.where(rng.random(length) < 0.1, 1, -1)
    return rng.normal(size=(length, 4)) + np.outer(y > 0, [1, 1, 3, 0]), y


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("sentinel", [999999, -9999999, 1e12])
def test_a_row_of_sentinels_is_named_and_does_little_harm(form, sentinel):
    X, y = datasets.breast_cancer()
    clean, dirty = LinearClassifier().fit(X[::2], y[::2]), X[::2].copy()
    dirty[7] = sentinel
    with pytest.warns(WildValueWarning, match="30 wild values, first in row 7, column 0"):
        model = LinearClassifier().fit(form(dirty), y[::2])
    assert model.score(X[1::2], y[1::2]) > clean.score(X[1::2], y[1::2]) - 0.03


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("codes", [[9999], [-9999, 9999], [1e20, 1e6, 1e5], [-999] * 30])
def test_wild_cells_have_no_say_in_the_moments(form, codes):
    X, _ = noisy_sample(length=400)
    tame = X[len(codes) :, 2].copy()
    X[: len(codes), 2] = codes
    scaling = Scaling.of(form(X), np.ones(400), True)
    assert {j: rows.tolist() for j, rows in scaling.wild.items()} == {2: list(range(len(codes)))}
    assert (scaling.mean[2], scaling.variance[2]) == pytest.approx((tame.mean(), tame.var()))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_zero_can_be_the_sentinel(form):
    years = np.r_[0, 0, np.arange(98) % 20 + 2000.0]
    scaling = Scaling.of(form(years[:, None]), np.ones(100), True)
    assert (scaling.wild[0].tolist(), scaling.mean[0]) == ([0, 1], pytest.approx(years[2:].mean()))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("count", [1, 5, 19])
def test_a_column_that_is_mostly_zero_can_have_wild_cells(form, count):
    rng = np.random.default_rng(count)
    X = rng.integers(1, 4, (500, 6)) * (rng.random((500, 6)) < 0.2) * 1.0
    rows = np.sort(rng.choice(500, count, replace=False))
    X[rows, 3] = 999
    with pytest.warns(WildValueWarning, match=f"in row {rows[0]}, column 3"):
        model = LinearClassifier().fit(form(X), rng.integers(2, size=500))
    table = model.summary()
    deviation = table["standardized"][3] / table["weight"][3]
    assert deviation == pytest.approx(np.delete(X[:, 3], rows).std())


def ordinary_tables():
    rng = np.random.default_rng(0)
    yield from (datasets.breast_cancer().X, datasets.digits(8, None).X, datasets.shuttle().X)
    yield rng.lognormal(0, 1.5, (2000, 50))
    yield rng.poisson(rng.gamma(0.05, 3, (2000, 200))) * 1.0


@pytest.mark.parametrize("X", list(ordinary_tables()))
def test_heavy_tails_and_rare_features_keep_the_plain_moments(X):
    scaling = Scaling.of(X, np.ones(len(X)), True)
    np.testing.assert_allclose([scaling.mean, scaling.variance], [X.mean(0), X.var(0)], atol=1e-9)


@pytest.mark.filterwarnings("ignore::lincls.optimum.WildValueWarning")
@pytest.mark.parametrize("cell", [60, 9999, 1e9])
@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_a_stray_cell_does_not_choose_the_penalty(cell, penalty):
    X, y = rare_class()
    dirty = X.copy()
    dirty[y.argmin(), 2] = cell

    def risk(model):
        return losses.logistic(y * model.decision_function(X)).mean()

    untuned = risk(LinearClassifier(penalty=penalty).fit(dirty, y))
    assert risk(selection.cross_validate(dirty, y, penalty=penalty).model) < 1.15 * untuned


@pytest.mark.parametrize("in_a_frame", [False, True])
def test_shares_that_sum_to_one_are_a_constant(in_a_frame):
    X, y = noisy_sample(length=500)
    shares = np.random.default_rng(0).dirichlet(np.ones(7), 500).astype(np.float32)
    total = shares.sum(axis=1)
    assert len(set(total)) > 1
    X = pd.DataFrame(X).assign(total=total).rename(columns=str)
    model = LinearClassifier().fit(X if in_a_frame else X.to_numpy(np.float32), y)
    assert model.coef_[0, -1] == 0


@pytest.mark.parametrize("cell", [1e6, 1e9, 1e20])
@pytest.mark.parametrize("loss", ["logistic", "hinge"])
@pytest.mark.parametrize("penalty", ["l2", "l1", None])
@pytest.mark.parametrize("label", [1, -1])
def test_one_far_cell_leaves_the_optimum_within_reach(cell, loss, penalty, label):
    X, y = rare_class(600)
    row, model = (y == label).argmax(), LinearClassifier(loss, penalty, standardize=False)
    # On its own side the object costs nothing. On the other it all but forbids its feature.
    others = np.delete(X, row, axis=0) * ([1, 1, 1, 1] if label > 0 else [1, 1, 0, 1])
    least = objective(model.fit(others, np.delete(y, row)), others, np.delete(y, row)) * 599 / 600
    X[row, 2] = cell
    if (cell, loss, label) == (1e20, "hinge", -1):  # Its margin would have to be 1 to 20 digits.
        with pytest.raises(ValueError, match=f"row {row}, column 2"):
            model.fit(X, y)
    else:
        assert objective(model.fit(X, y), X, y) == pytest.approx(least, rel=3e-4)


@pytest.mark.parametrize("cell", [999999999, 1e20])
def test_two_far_cells_give_the_optimum_or_are_named(cell):
    X, y = rare_class()
    X[:, 3] -= 2 * X[:, 2]
    X[:, 3] -= 9 * (y > 0)
    row = y.argmax()
    # The object demands w₂ + w₃ ≥ 0, which binds: so they act as one weight on the difference.
    merged = np.delete(np.c_[X[:, :2], (X[:, 2] - X[:, 3]) / np.sqrt(2)], row, axis=0)
    model = LinearClassifier(standardize=False)
    least = objective(model.fit(merged, np.delete(y, row)), merged, np.delete(y, row))
    X[row, 2:] = cell
    try:
        assert objective(model.fit(X, y), X, y) == pytest.approx(least, rel=1e-3)
    except ValueError as error:
        assert cell > 1e16
        assert f"row {row}, column 2 (1e+20)" in str(error)  # noqa: PT017


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared"])
@pytest.mark.parametrize("penalty", ["l2", "l1", None])
@pytest.mark.parametrize(("length", "span"), [(2000, 1e8), (2000, 3e11), (20_000, 3e10)])
def test_the_difference_of_two_timestamps_is_found(loss, penalty, length, span):
    rng = np.random.default_rng(0)
    request = 1.7e12 + rng.uniform(0, span, length).round()
    delay = rng.exponential(200, length).round()
    y = np.where(delay + rng.normal(0, 50, length) > 140, 1, -1)
    model = LinearClassifier(loss, penalty, standardize=False)
    plain = np.c_[delay, request - 1.7e12]
    least = objective(model.fit(plain, y), plain, y)
    X = np.c_[request, request + delay]
    assert objective(model.fit(X, y), X, y) == pytest.approx(least, rel=5e-4)


def test_empty_columns_change_nothing():
    X, y = noisy_sample()
    places = np.array([3, 1000, 5000, 70_000, 2**20 - 1])
    hashed = sparse.csr_array(X)
    hashed = sparse.csr_array((hashed.data, places[hashed.indices], hashed.indptr), (60, 2**20))
    model, expected = LinearClassifier().fit(hashed, y), LinearClassifier().fit(X, y).coef_[0]
    np.testing.assert_allclose(model.coef_[0, places], expected, atol=1e-4)
    assert np.count_nonzero(model.coef_) == 5
    assert model.partial_fit(hashed, y).score(hashed, y) > 0.7


@pytest.mark.parametrize(
    "column",
    [
        pd.date_range("2020-01-01", periods=60),
        ["a", "b"] * 30,
        pd.Categorical(["a", "b"] * 30),
        [np.nan] + [1.0] * 59,
        pd.array([None] + [1] * 59, dtype="Int64"),
        [np.inf] + [1.0] * 59,
    ],
)
@pytest.mark.parametrize(
    "fit", [LinearClassifier().fit, LinearClassifierCV().fit, selection.cross_validate]
)
def test_a_column_that_is_not_numbers_is_named(column, fit):
    X, y = noisy_sample()
    with pytest.raises(ValueError, match="column 'seen'"):
        fit(pd.DataFrame(X, columns=list("abcde")).assign(seen=column), y)


@pytest.mark.parametrize(
    "method",
    [selection.cross_validate, selection.adapt, selection.maximize_evidence, selection.relevance],
)
def test_every_model_knows_its_columns(method):
    X, y = noisy_sample()
    frame = pd.DataFrame(X, columns=list("abcde"))
    with pytest.raises(ValueError, match="'e' in place of 'a'"):
        method(frame, y).model.decision_function(frame.iloc[:, ::-1])
