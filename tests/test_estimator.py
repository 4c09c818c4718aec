import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from samples import noisy_sample
from scipy import sparse
from scipy.optimize import linprog, minimize
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from lincls import LinearClassifier, LinearClassifierCV, datasets, losses, regularizers
from lincls._tuned import threads
from lincls.optimum import (
    NoOptimumWarning,
    NotConvergedWarning,
    dual,
    endings,
    hessian,
    newton,
    search,
)
from lincls.optimum.problem import Problem
from lincls.sample import checked_sample

pytestmark = pytest.mark.filterwarnings("error::lincls.optimum.NotConvergedWarning")
SQUARED_HINGE = losses.Loss(lambda M: losses.hinge(M) ** 2)
RATIOS = {"l2": 0, "l1": 1, "elasticnet": 0.5}
BOOK = {
    "penguins": datasets.penguins("Chinstrap", "Adelie"),
    "cancer": datasets.breast_cancer(),
    "digits": datasets.digits(),
}


def known_failures(estimator):
    if estimator.loss != "hebb":
        return {}
    reason = "the perceptron's path depends on the order of the rows, which repeating them changes"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [
        *(LinearClassifier(loss) for loss in losses.BY_NAME),
        LinearClassifier(penalty="l1", standardize=False),
        LinearClassifierCV(alphas=[1, 0.01], cv=2),
    ],
    expected_failed_checks=known_failures,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def parameters(model):
    return np.append(model.coef_, model.intercept_)


def fitted_objective(X, y, loss, penalty, alpha, standardize):
    model = LinearClassifier(loss, penalty, alpha, standardize=standardize).fit(X, y)
    assert model.gap_ <= 1e-4
    return objective_of(model, X, y)


def objective_of(model, X, y):
    dense = X.toarray() if sparse.issparse(X) else X
    penalized = model.coef_[0] * (dense.std(axis=0) if model.standardize else 1)
    risk = losses.resolve(model.loss)(y * model.decision_function(X)).mean()
    return risk + regularizers.ElasticNet(model.alpha, RATIOS[model.penalty])(penalized)


def standard_form(X, standardize):
    """Standardized features, and what turns their weights into the penalized ones."""
    deviation = X.std(axis=0)
    Z = (X - X.mean(axis=0))[:, deviation > 0] / deviation[deviation > 0]
    return Z, np.ones(Z.shape[1]) if standardize else 1 / deviation[deviation > 0]


def least_smooth_objective(X, y, loss, penalty, alpha, standardize):
    """By L-BFGS-B, with w = u − v and u, v ≥ 0."""
    (Z, units), ratio = standard_form(X, standardize), RATIOS[penalty]
    Z, units = Z / np.maximum(units, 1), np.minimum(units, 1)

    def value_and_gradient(point):
        u, v = point[:-1].reshape(2, -1)
        margins = y * (Z @ (u - v) + point[-1])
        pulls, l1, l2 = (
            y * loss.derivative(margins) / len(y),
            alpha * ratio * units,
            alpha * (1 - ratio) * units**2,
        )
        smooth = Z.T @ pulls + l2 * (u - v)
        value = loss(margins).mean() + l1 @ (u + v) + l2 @ (u - v) ** 2 / 2
        return value, np.r_[l1 + smooth, l1 - smooth, pulls.sum()]

    bounds = [(0, None)] * (2 * Z.shape[1]) + [(None, None)]
    options = {"ftol": 1e-15, "gtol": 1e-10, "maxcor": 40}
    point = np.zeros(len(bounds))
    for _ in range(3):  # One run can stall short of the minimum.
        point = minimize(value_and_gradient, point, jac=True, bounds=bounds, options=options).x
    return value_and_gradient(point)[0]


@pytest.mark.parametrize("name", BOOK)
@pytest.mark.parametrize("loss", ["logistic", "squared", "exponential"])
@pytest.mark.parametrize("penalty", RATIOS)
@pytest.mark.parametrize("standardize", [True, False])
def test_smooth_losses_reach_the_optimum(name, loss, penalty, standardize):
    problem = *BOOK[name], losses.resolve(loss), penalty, 1e-3, standardize
    assert fitted_objective(*problem) <= least_smooth_objective(*problem) * (1 + 1e-4)


def least_hinge_objective(X, y, alpha, standardize):
    """With L1, it is a linear program."""
    Z, units = standard_form(X, standardize)
    signed = np.c_[Z, np.ones(len(y))] * y[:, None]
    costs = np.r_[np.tile(np.append(alpha * len(y) * units, 0), 2), np.ones(len(y))]
    return linprog(costs, -np.c_[signed, -signed, np.eye(len(y))], -np.ones(len(y))).fun / len(y)


@pytest.mark.parametrize("name", BOOK)
@pytest.mark.parametrize("alpha", [1e-2, 1e-5])
@pytest.mark.parametrize("standardize", [True, False])
def test_hinge_with_l1_reaches_the_linear_programs_optimum(name, alpha, standardize):
    found = fitted_objective(*BOOK[name], "hinge", "l1", alpha, standardize)
    assert found == pytest.approx(least_hinge_objective(*BOOK[name], alpha, standardize), rel=1e-4)


@pytest.mark.parametrize("name", BOOK)
def test_hinge_with_l2_reaches_the_optimum_of_libsvm(name):
    X, y = BOOK[name]
    Z, _ = standard_form(X, True)
    svm = SVC(kernel="linear", C=1 / (1e-3 * len(y)), tol=1e-7).fit(Z, y)
    least = losses.hinge(y * svm.decision_function(Z)).mean() + regularizers.L2(1e-3)(svm.coef_[0])
    assert fitted_objective(X, y, "hinge", "l2", 1e-3, True) == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared"])
@pytest.mark.parametrize("penalty", RATIOS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_methods_for_many_features_agree(monkeypatch, loss, penalty, form):
    X, y = datasets.digits(8, 1)
    narrow = fitted_objective(X, y, loss, penalty, 1e-3, True)
    monkeypatch.setattr(hessian, "MOST_WEIGHTS", 0)
    wide = fitted_objective(form(X), y, loss, penalty, 1e-3, True)
    assert wide == pytest.approx(narrow, rel=1e-4)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("l1_ratio", [0, 0.1])
def test_dual_ascent_reaches_the_optimum_of_newtons_method(
    monkeypatch, l1_ratio, standardize, fit_intercept
):
    rng = np.random.default_rng(0)
    X = sparse.random_array((900, 600), density=0.02, format="csr", rng=rng)
    y, weights = np.sign(X @ rng.normal(size=600) + rng.normal(size=900) - 1), rng.random(900)
    model = LinearClassifier("hinge", "elasticnet", 0.05 if standardize else 0.002, l1_ratio)
    model.set_params(standardize=standardize, fit_intercept=fit_intercept)
    variances = np.cov(X.toarray().T, aweights=weights, ddof=0).diagonal() if standardize else 1

    def objective():
        model.fit(X, y, weights)
        risk = np.average(losses.hinge(y * model.decision_function(X)), weights=weights)
        return risk + regularizers.ElasticNet(model.alpha, l1_ratio)(
            variances**0.5 * model.coef_[0]
        )

    with monkeypatch.context() as patch:
        patch.delattr(newton.Newton, "step")
        by_ascent = objective()
    monkeypatch.setattr(dual, "MOST_ROUNDS", 1)  # It gives up, and Newton's method takes over.
    assert by_ascent == pytest.approx(objective(), rel=1e-4)


@pytest.mark.parametrize("tol", [0.3, 1e-2, 1e-9])
@pytest.mark.parametrize("penalty", RATIOS)
@pytest.mark.parametrize("loss", [losses.logistic, losses.exponential, SQUARED_HINGE])
def test_the_gap_is_a_bound_on_the_true_excess(loss, penalty, tol):
    for seed in range(3):
        X, y = noisy_sample(seed, length=80, width=12)
        model = LinearClassifier(loss, penalty, 0.01, tol=tol).fit(X, y)
        found = objective_of(model, X, y)
        excess = 1 - least_smooth_objective(X, y, loss, penalty, 0.01, True) / found
        assert excess - 1e-12 <= model.gap_ <= tol


@pytest.mark.parametrize("tol", [0.3, 1e-2, 1e-8])
def test_the_gap_of_the_hinge_is_a_bound_too(tol):
    for seed in range(5):
        X, y = noisy_sample(seed, length=80, width=12)
        model = LinearClassifier("hinge", "l1", 0.01, tol=tol).fit(X, y)
        excess = 1 - least_hinge_objective(X, y, 0.01, True) / objective_of(model, X, y)
        assert excess - 1e-9 <= model.gap_ <= tol


@np.errstate(all="ignore")
def test_any_slopes_at_all_give_a_true_bound():
    rng = np.random.default_rng(0)
    X, y = noisy_sample(length=40, width=3)
    for penalty, ratio in RATIOS.items():
        least = least_smooth_objective(X, y, losses.logistic, penalty, 0.05, True)
        problem = Problem(checked_sample(X, y, losses.logistic), losses.logistic)
        problem.solve(regularizers.ElasticNet(0.05, ratio))
        best = problem.searches[0]
        slopes = best.risk.derivatives(best.scores).slopes
        for noise in np.geomspace(1e-6, 1, 100):
            best.is_proved_by(slopes + noise * rng.normal(size=40))
        assert least * (1 - 1e-4) < best.bound <= least * (1 + 1e-12)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("penalty", RATIOS)
def test_counts_of_words_with_repeated_columns_reach_the_optimum(penalty, standardize):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.gamma(2, 1, (300, 1)) / np.arange(1, 201))
    y = np.where(counts @ rng.normal(size=200) + rng.normal(size=300) > 0, 1, -1)
    X = np.c_[counts, counts[:, ::4], -3 * counts[:, 1::9]].astype(float)
    X = X[:, X.any(axis=0)]
    found = fitted_objective(sparse.csr_array(X), y, "logistic", penalty, 0.003, standardize)
    least = least_smooth_objective(X, y, losses.logistic, penalty, 0.003, standardize)
    assert found <= least * (1 + 1e-4)


def test_a_path_that_keeps_its_factors_ends_where_fresh_fits_do(monkeypatch):
    X, y = noisy_sample(length=3000, width=80)
    problem, made = Problem(checked_sample(X, y, losses.logistic), losses.logistic), []
    alphas, factor = np.geomspace(0.1, 1e-5, 9), hessian.Cholesky
    with monkeypatch.context() as patch:
        patch.setattr(hessian, "Cholesky", lambda *parts: made.append(0) or factor(*parts))
        path = [problem.solve(regularizers.L2(alpha)) for alpha in alphas]
    assert 0 < len(made) < len(alphas)
    for alpha, model in zip(alphas, path, strict=True):
        penalty = regularizers.L2(alpha)(model.weights * X.std(axis=0))
        least = least_smooth_objective(X, y, losses.logistic, "l2", alpha, True)
        assert losses.logistic(model.margins(X, y)).mean() + penalty <= least * (1 + 1e-4)


@pytest.mark.parametrize("loss", ["logistic", "squared", "hinge"])
def test_near_twins_and_repeated_rare_columns_under_l1(loss):
    rng = np.random.default_rng(0)
    X = sparse.random_array((600, 150), density=0.05, format="csr", rng=rng)
    y = np.sign(X @ rng.normal(size=150) + rng.normal(0, 0.3, 600))
    twins, rare = X.copy(), sparse.eye_array(600, 40)
    twins.data += 1e-4 * rng.normal(size=X.nnz)
    assert LinearClassifier(loss, "l1").fit(sparse.hstack([X, twins, rare, rare]), y).gap_ <= 1e-4


@pytest.mark.parametrize("loss", [losses.logistic, losses.exponential])
def test_a_tall_sample_with_wild_objects_reaches_the_optimum(loss):
    problem = *datasets.shuttle(), loss, "l2", 1e-3, True
    found = fitted_objective(*problem)
    model = LinearClassifier(loss, alpha=1e-3).fit(*problem[:2])
    (X, y), deviation = problem[:2], problem[0].std(axis=0)
    pulls = y * loss.derivative(y * model.decision_function(X)) / len(y)
    gradient = standard_form(X, True)[0].T @ pulls + 1e-3 * model.coef_[0] * deviation
    assert gradient @ gradient / (2 * 1e-3) < 1e-3 * found  # The gap, by strong convexity.
    assert abs(pulls.sum()) < 1e-5


def test_the_zeros_of_l1_are_exact_and_the_right_ones():
    X, y = datasets.breast_cancer().standardized()
    model = LinearClassifier(penalty="l1", alpha=0.01).fit(X, y)
    slopes = np.abs(X.T @ (y * losses.logistic.derivative(y * model.decision_function(X)))) / len(y)
    np.testing.assert_array_equal(model.coef_[0] == 0, slopes < 0.01 * 0.9999)
    assert slopes.max() < 0.01 * 1.0001


@pytest.mark.parametrize("tau", [30, 60])
def test_l1_removes_weights_exactly_when_a_whole_class_sits_on_the_kink(tau):
    X, y = datasets.penguins("Chinstrap", None, ["bill_length", "bill_depth"])
    model = LinearClassifier("hinge", "l1", tau / len(y)).fit(X, y)
    assert parameters(model).tolist() == [0, 0, pytest.approx(-1, abs=1e-2)]


@pytest.mark.parametrize("loss", losses.BY_NAME)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_units_and_origins_do_not_matter(loss, form):
    X, y = noisy_sample(1, length=150)
    changed = form(X * [1e-100, 1e-3, 1, 1e7, 1e100] + [0, 5, 1e6, 0, 0])
    scores = [LinearClassifier(loss).fit(Z, y).decision_function(Z) for Z in (form(X), changed)]
    if loss == "hebb" and form is not np.asarray:  # Only some sparse columns are centred.
        assert np.mean(np.sign(scores[0]) == np.sign(scores[1])) > 0.95
    else:
        np.testing.assert_allclose(*scores, atol=1e-2 if loss == "hinge" else 1e-5)


def raw_fit(X, y, *settings, **options):
    return LinearClassifier(*settings, standardize=False, **options).fit(X, y)


@pytest.mark.parametrize("unit", [1, 1000, 1e-9])
def test_least_squares_in_any_units(unit):
    model = raw_fit(unit * np.array([[-2], [-1], [1], [2]]), [-1, -1, 1, 1], "squared", None)
    assert model.coef_.item() == pytest.approx(0.6 / unit)


def test_probabilities_are_the_frequencies():
    model = raw_fit([[1], [1], [1], [-1], [-1], [-1]], [1, 1, -1, -1, -1, 1], alpha=1e-4)
    assert model.predict_proba([[1]])[0] == pytest.approx([1 / 3, 2 / 3], abs=1e-4)
    assert not hasattr(LinearClassifier("hinge"), "predict_proba")


def test_an_l1_solution_known_in_closed_form():
    X = [[1, 0.1], [1, -0.05], [-1, 0.1], [-1, -0.2]]
    model = raw_fit(X, [1, 1, -1, -1], "logistic", "l1", 0.1, fit_intercept=False)
    assert parameters(model).tolist() == [pytest.approx(np.log(9)), 0, 0]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("value", [0, 0.1])
def test_constant_features_leave_only_the_intercept(form, value):
    model = raw_fit(form(np.full((4, 2), value)), [1, 1, 1, 0])
    assert parameters(model).tolist() == [0, 0, pytest.approx(np.log(3))]


def test_a_constant_feature_serves_as_the_intercept_when_there_is_none():
    model = LinearClassifier(penalty=None, fit_intercept=False).fit(
        np.full((4, 1), 2), [1, 1, 1, 0]
    )
    assert model.coef_.item() == pytest.approx(np.log(3) / 2)


@pytest.mark.parametrize("loss", ["logistic", "exponential", "sigmoid"])
def test_separable_classes_have_no_optimum_without_a_penalty(loss):
    X, y = datasets.penguins()
    with pytest.warns(NoOptimumWarning, match="no optimum"):
        assert LinearClassifier(loss, None).fit(X, y).score(X, y) == 1


def test_partly_separable_classes_have_none_either():
    with pytest.warns(NoOptimumWarning):
        LinearClassifier(penalty=None).fit([[0], [0], [1], [1]], [0, 1, 1, 1])


@pytest.mark.parametrize("loss", ["logistic", "exponential"])
@pytest.mark.parametrize(("length", "every"), [(300, 9), (3000, 9), (30_000, 5000)])
def test_a_feature_that_only_some_positives_have_leaves_no_optimum(loss, length, every):
    X, y = noisy_sample(2, length=length)
    with pytest.warns(NoOptimumWarning):
        LinearClassifier(loss, None).fit(np.c_[X, (y > 0) * (np.cumsum(y > 0) % every == 0)], y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("distance", [1e2, 1e3, 1e4, 1e5])
@pytest.mark.parametrize("loss", ["logistic", "exponential", "hinge"])
@pytest.mark.parametrize("penalty", [None, "l2", "l1"])
def test_a_far_object_on_its_own_side_changes_nothing(distance, loss, penalty):
    X, y = noisy_sample(2, length=300)
    usual = raw_fit(X, y, loss, penalty)
    with_far = raw_fit(np.r_[X, distance * usual.coef_], np.r_[y, 1], loss, penalty)
    tolerance = 0.1 if loss == "hinge" else 1e-3
    np.testing.assert_allclose(parameters(with_far), parameters(usual), atol=tolerance)


@pytest.mark.filterwarnings("error")
def test_optima_without_a_penalty():
    X, y = datasets.penguins()
    assert (y * LinearClassifier("hinge", None).fit(X, y).decision_function(X)).min() >= 1
    X, y = noisy_sample(2)
    expected = LogisticRegression(C=np.inf, tol=1e-10).fit(X, y).decision_function(X)
    repeated = np.c_[X, X, X[:, 0] - X[:, 1]]
    found = LinearClassifier(penalty=None).fit(repeated, y).decision_function(repeated)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_falling_short_is_never_silent(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 2)
    with pytest.warns(NotConvergedWarning):
        LinearClassifier().fit(*BOOK["cancer"])


def test_the_defaults_on_raw_data():
    X, y = BOOK["cancer"]
    assert cross_val_score(LinearClassifier(), X, y).mean() >= 0.97
    Z, _ = standard_form(X, True)
    expected = LogisticRegression(tol=1e-10, max_iter=999).fit(Z, y).predict_proba(Z)
    np.testing.assert_allclose(LinearClassifier().fit(X, y).predict_proba(X), expected, atol=1e-5)


@pytest.mark.parametrize("loss", ["logistic", "hinge", "sigmoid"])
@pytest.mark.parametrize("penalty", RATIOS)
def test_whole_weights_are_repeated_rows(loss, penalty):
    (X, y), weights = noisy_sample(3), np.arange(60) % 4
    X[weights == 0] = 1e100
    weighted = LinearClassifier(loss, penalty).fit(X, y, weights)
    repeated = LinearClassifier(loss, penalty).fit(X.repeat(weights, axis=0), y.repeat(weights))
    np.testing.assert_allclose(parameters(weighted), parameters(repeated), atol=1e-6)


def test_sigmoid_gives_a_local_minimum_and_hebb_a_separator():
    X, y = noisy_sample(4, length=200)
    point = parameters(raw_fit(X, y, "sigmoid", alpha=0.01))

    def objective(p):
        return losses.sigmoid(y * (X @ p[:-1] + p[-1])).mean() + 0.005 * p[:-1] @ p[:-1]

    assert objective(point) == pytest.approx(minimize(objective, point).fun, rel=1e-7)
    assert LinearClassifier("hebb").fit(*datasets.digits()).score(*datasets.digits()) == 1
    assert (
        LinearClassifier("hebb").fit(X, y).score(X, y)
        > LinearClassifier().fit(X, y).score(X, y) - 0.05
    )


def test_a_users_loss_with_two_kinks_reaches_its_optimum():
    X, y = noisy_sample(5, width=1)
    bent = losses.Loss(lambda M: max(0, 2 - M) + 3 * max(0, -0.5 - M))
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 301)] * 2)).reshape(2, -1)
    least = (bent(y[:, None] * (X * grid[0] + grid[1])).mean(axis=0) + 0.005 * grid[0] ** 2).min()
    assert fitted_objective(X, y, bent, "l2", 0.01, False) < least * 1.002


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_partial_fit_nears_the_optimum_and_stays_near_it(form, penalty):
    X, y = BOOK["cancer"]
    exact, streamed = (
        LinearClassifier(penalty=penalty, alpha=0.01).fit(X, y),
        LinearClassifier(penalty=penalty, alpha=0.01),
    )
    expected = exact.predict_proba(X)
    for rows in np.array_split(
        np.random.default_rng(0).integers(len(y), size=60_000), [1, 9, *range(600, 60_000, 600)]
    ):
        streamed.partial_fit(form(X[rows]), y[rows], classes=[-1, 1])
    assert np.abs(streamed.predict_proba(X) - expected).mean() < 0.02
    exact.partial_fit(X[y > 0][:5], y[y > 0][:5])
    assert 0 < np.abs(exact.predict_proba(X) - expected).mean() < 0.01


def test_it_works_with_the_rest_of_scikit_learn_and_pandas():
    data = BOOK["penguins"]
    frame, names = (
        pd.DataFrame(data.X, columns=data.feature_names),
        pd.Series(data.y).map({1: "c", -1: "a"}),
    )
    pipeline = make_pipeline(PolynomialFeatures(), LinearClassifier(losses.hinge))
    search = GridSearchCV(pipeline, {"linearclassifier__alpha": [100, 0.01]}).fit(frame, names)
    assert search.best_params_ == {"linearclassifier__alpha": 0.01}
    assert pickle.loads(pickle.dumps(search)).score(frame, names) > 0.98
    X, y = load_digits(return_X_y=True)
    assert (
        OneVsRestClassifier(LinearClassifier()).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.93
    )
    with pytest.raises(ValueError, match="feature names"):
        LinearClassifier().fit(frame, names).predict(frame.iloc[:, ::-1])


@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_sparse_input_stays_sparse(penalty):
    rng = np.random.default_rng(0)
    X = sparse.random_array((3000, 40_000), density=2e-4, format="csr", rng=rng)
    y = X @ rng.normal(size=40_000) > 0
    LinearClassifier(penalty=penalty, alpha=0.01).fit(X[:400], y[:400])
    tracemalloc.start()
    LinearClassifier(penalty=penalty, alpha=0.01).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"loss": "log_loss"}, "loss must be one of"),
        ({"loss": losses.delta}, "not a loss of the margin"),
        ({"penalty": "ridge"}, "penalty must be one of"),
        ({"alpha": -1}, "alpha must be"),
        ({"penalty": "elasticnet", "l1_ratio": 2}, "l1_ratio must be"),
        ({"l1_ratio": 1}, 'say penalty="elasticnet"'),
        ({"tol": 0}, "tol must be"),
        ({"standardize": "no"}, "standardize must be True or False"),
        ({"class_weight": {"x": 1}}, "not a label"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        LinearClassifier(**settings).fit(*noisy_sample())


def test_partial_fit_takes_up_a_new_loss():
    X, y = noisy_sample(length=500)
    model = LinearClassifier("squared").partial_fit(X, y).set_params(loss="logistic")
    for _ in range(30):
        model.partial_fit(X, y)
    expected = LinearClassifier(penalty=None).fit(X, y)
    np.testing.assert_allclose(parameters(model), parameters(expected), atol=0.25)


def test_a_slow_fit_shows_its_progress(monkeypatch, capsys):
    LinearClassifier().fit(*BOOK["cancer"])
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(endings, "QUIET_SECONDS", 0)
    LinearClassifier().fit(*BOOK["cancer"])
    assert "Fitting: step 3, objective 0." in capsys.readouterr().err


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_threads_share_the_work_without_changing_it(monkeypatch, form):
    X, y = BOOK["digits"]
    alone = LinearClassifier().fit(form(X), y)
    monkeypatch.setattr(threads, "LEAST_WORK", 100)
    with threadpool_limits(3), threads.own_threads():
        assert threads.in_parts(lambda first, last: 1, 10, 1000) == 3
        shared = LinearClassifier().fit(form(X), y)
    np.testing.assert_allclose(parameters(shared), parameters(alone), atol=1e-8)


@pytest.mark.parametrize("model", [LinearClassifier(), LinearClassifierCV(alphas=[0.1])])
@pytest.mark.parametrize("names", [list("abcde"), [10, 20, 30, 40, 50]])
def test_a_model_keeps_to_its_frame_even_after_a_failed_fit(model, names):
    X, y = noisy_sample()
    frame, y = pd.DataFrame(X, columns=names), pd.Series(y)
    accuracy = model.fit(frame, y).score(frame, y)
    with pytest.raises(ValueError, match="one class"):
        model.fit(frame.iloc[:, ::-1], 0 * y)
    assert model.score(frame, y) == accuracy
    assert model.summary()["feature"][:5].tolist() == names
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame.iloc[:, ::-1])
    with pytest.raises(ValueError, match="different pandas indexes"):
        model.score(frame, y[::-1])
