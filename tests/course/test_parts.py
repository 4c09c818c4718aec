"""The assignments of Parts I to III: other right routes, other arithmetic, and every tier."""

import functools
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import special
from set_answers import dot, master, with_any_library
from sklearn import metrics
from sklearn.preprocessing import StandardScaler

from lincls import datasets
from lincls.course.student.attempts import asking

TRAINING, TUNING, JUDGING = PARTS = "part_1", "part_2", "part_3"
#: The functions that the second assignment takes over from the first.
CARRIED = "fit_scaler", "prepare", "mean_loss", "gradient", "make_batches"


def fit_scaler(X):
    scaler = StandardScaler().fit(X)
    return [scaler.mean_, scaler.scale_]


def prepare(X, centre, spread):
    return np.hstack([np.full((len(X), 1), -1), X * (1 / spread) - centre / spread])


def mean_loss(w, Z, y):
    margins = [label * dot(z, w) for z, label in zip(Z, y, strict=True)]
    return math.fsum(max(0, -M) + math.log1p(math.exp(-abs(M))) for M in margins) / len(y)


def gradient(w, Z, y):
    """With the labels 0 and 1, and the objects summed backwards."""
    return ((special.expit(Z @ w) - (y > 0))[:, None] * Z)[::-1].mean(axis=0)


def numerical_gradient(f, w, h):
    found = []
    for j, kept in enumerate(w.copy()):
        w[j] = kept + h
        above = f(w)
        w[j] = kept - h
        found.append((above - f(w)) / 2 / h)
        w[j] = kept
    return found


def mended_gradient(w, Z, y):
    p = special.expit(y * (Z @ w))
    return np.mean(-2 * p * (1 - p) * y * Z.T, axis=1)


def make_batches(length, size, epochs, seed):
    rng, cuts = np.random.default_rng(seed), range(size, length, size)
    return [batch for _ in range(epochs) for batch in np.split(rng.permutation(length), cuts)]


def decay_step(w, g, step, alpha):
    return np.r_[w[0], (1 - step * alpha) * w[1:]] - step * g


def proximal_step(w, g, step, alpha):
    z = w - step * g
    z[1:] = np.sign(z[1:]) * np.maximum(abs(z[1:]) - step * alpha, 0)
    return z


def train(Z, y, eta, batches, alpha=0, penalty="l2"):
    w, move = np.zeros(Z.shape[1]), decay_step if penalty == "l2" else proximal_step
    for batch, end in zip(batches, np.cumsum([len(b) for b in batches]), strict=True):
        step = eta * len(y) / (len(y) + end - len(batch))
        w = move(w, gradient(w, Z[batch], y[batch]), step, alpha)
    return w


class Classifier:
    def __init__(self, alpha=0.0, penalty="l2", eta=0.3, size=32, epochs=20, seed=0):
        self.penalty, self.eta, self.plan = (alpha, penalty), eta, (size, epochs, seed)
        self.theta = 0

    def fit(self, X, y):
        self.centre, self.spread = fit_scaler(X)
        Z = prepare(X, self.centre, self.spread)
        self.w = train(Z, y, self.eta, make_batches(len(y), *self.plan), *self.penalty)
        self.rule = self.w, self.centre, self.spread
        return self

    def decision_function(self, X):
        return np.sum((X - self.centre) / self.spread * self.w[1:], axis=1) - self.w[0]

    def predict(self, X):
        return 1 - 2 * (self.decision_function(X) < self.theta)


def make_folds(y, count):
    return [list(y[:i]).count(label) % count for i, label in enumerate(y)]


def loss(y, scores):
    return -special.log_expit(y * scores).mean()


def cross_validate(X, y, folds, alpha, penalty):
    total, folds = 0, np.array(folds)
    for k in range(folds.max() + 1):
        model = Classifier(alpha, penalty).fit(X[folds != k], y[folds != k])
        total += loss(y[folds == k], model.decision_function(X[folds == k]))
    return total / (folds.max() + 1)


def threshold_counts(y, scores):
    fpr, tpr, thresholds = metrics.roc_curve(y, scores, drop_intermediate=False)
    return thresholds, tpr * np.sum(y > 0), fpr * np.sum(y < 0)


def cheapest_threshold(y, scores, miss):
    def cost(theta):
        return miss * np.sum(scores[y > 0] < theta) + np.sum(scores[y < 0] >= theta)

    return min([np.inf, *sorted(scores, reverse=True)], key=cost)


def object_costs(y, answers, miss):
    return [{(1, -1): miss, (-1, 1): 1}.get(pair, 0) for pair in zip(y, answers, strict=True)]


def bootstrap_interval(values, resamples):
    means = [np.bincount(rows, minlength=len(values)) @ values / len(rows) for rows in resamples]
    return np.quantile(means, [0.025, 0.975])


auc, average_precision = metrics.roc_auc_score, metrics.average_precision_score


def verdicts(part, name, answer):
    """Those of the self-check and of the grader, with scikit-learn allowed as a second route."""
    rubric = master(part).scheme.rubrics[name]
    checks = [with_any_library(check) for check in (rubric.visible, rubric.hidden)]
    checks = [replace(c, may_use=["sklearn"]) if c.form.is_function else c for c in checks]
    with np.errstate(all="ignore"):
        return [check.judge(asking(answer), rubric.test) for check in checks]


def shares(part, name, answer):
    return [verdict.share for verdict in verdicts(part, name, answer)]


def given(part, *names):
    return [master(part).assignment.namespace[name] for name in names]


def assert_right(part, **answers):
    for name, answer in answers.items():
        assert shares(part, name, answer) == [1, 1], (name, answer)


@pytest.mark.parametrize("part", PARTS)
def test_other_routes_earn_full_marks_and_known_mistakes_lose_what_the_check_says(part):
    for name, rubric in master(part).scheme.rubrics.items():
        if rubric.hidden.KIND == "function":
            assert_right(part, **{name: globals()[name]})
            if part == TUNING and name in CARRIED:
                continue
            task = master(part).assignment.tasks[name]
            for mistake in task.mistakes.values():
                shown, marked = shares(part, name, task.bound(mistake.answer))
                assert shown == marked < 1, mistake.hint


@pytest.mark.parametrize("name", CARRIED)
def test_a_carried_function_has_the_same_cases_and_mistakes_in_both_assignments(name):
    def check_cell(part):
        (cell,) = [c.source for c in master(part).cells if f'(\n    "{name}",' in c.source]
        return re.sub(r"points=[\d.]+", "", cell)

    assert check_cell(TRAINING) == check_cell(TUNING)


@pytest.mark.parametrize("part", PARTS)
def test_the_points_add_up_to_a_whole_number(part):
    assert sum(task.points for task in master(part).assignment.tasks.values()) % 1 == 0


def test_the_experiments_on_training_do_not_hang_on_the_arithmetic():
    X, y, X_new, y_new = given(TRAINING, "X_train", "y_train", "X_valid", "y_valid")
    batches = make_batches(4000, 32, 5, 0)

    def run(eta, units):
        return loss(y_new, prepare(X_new, *units) @ train(prepare(X, *units), y, eta, batches))

    s = 1 + np.sum(X**2) / 4000
    losses = [run(eta, fit_scaler(X)) for eta in (0.003, 0.03, 0.3, 3)]
    assert_right(TRAINING, step_losses=losses, raw_report=[31, np.log10(s), run(4 / s, (0, 1))])
    assert losses[2] < min(losses[0], losses[3]) - 0.01
    assert min(run(eta, (0, 1)) for eta in (1e-6, 1e-4, 1e-2)) > 0.56


def test_the_experiments_on_tuning_do_not_hang_on_the_arithmetic():
    X, y, X_new, y_new = given(TUNING, "X_train", "y_train", "X_test", "y_test")
    free, strengths = Classifier().fit(X, y), [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]
    overfit = [loss(y, free.decision_function(X)), loss(y_new, free.decision_function(X_new))]
    overfit.append(loss(y_new, special.logit(np.mean(y > 0))))
    least, alpha = min((cross_validate(X, y, make_folds(y, 5), a, "l2"), a) for a in strengths)
    tuned = loss(y_new, Classifier(alpha).fit(X, y).decision_function(X_new))
    rules = Classifier(0.04, "l1").fit(X, y).rule, proximal_rule(X, y, 0.04, 0.5, 200)
    counts = [np.count_nonzero(w[1:]) for w, _, _ in rules]
    assert_right(
        TUNING, overfit_losses=overfit, tuning_report=[alpha, least, tuned], kept_counts=counts
    )
    assert tuned < overfit[1] - 0.05


def test_the_experiments_on_judging_do_not_hang_on_the_arithmetic():
    X, y, X_new, y_new = given(JUDGING, "X_valid", "y_valid", "X_test", "y_test")
    areas, table, bills = [auc(y, X[:, 1])], [], []
    for alpha in (1, 0.001):
        model = Classifier(alpha, epochs=5).fit(*given(JUDGING, "X_train", "y_train"))
        scores = model.decision_function(X)
        areas.insert(1, auc(y, scores))
        costs = []
        for model.theta in (0, np.log(1 / 8), cheapest_threshold(y, scores, 8)):
            costs.append(np.array(object_costs(y_new, model.predict(X_new), 8)))
        table.insert(0, np.mean(costs, axis=1))
        bills.insert(0, costs[-1])
    (resamples,) = given(JUDGING, "resamples")
    ends = [bootstrap_interval(v, resamples) for v in (*bills, bills[1] - bills[0])]
    areas.append(average_precision(y, scores))
    assert_right(JUDGING, ranking_report=areas, cost_table=table, intervals=ends)
    assert ends[1][0] < ends[0][1]
    assert ends[2][0] > 0


def printed_after_mending(part, function, arguments, mends, capsys):
    """The words of each line that the broken function prints, with these changes to its code."""
    (cell,) = [c.source for c in master(part).cells if c.source.startswith(f"def {function}(")]
    source, defined = cell.partition("\n\n\n")[0], {"np": np}
    for old, new in mends:
        assert source.count(old) == 1
        source = source.replace(old, new)
    exec(source, defined)
    arguments = given(part, *arguments)
    capsys.readouterr()
    defined[function](*arguments)
    return [line.split() for line in capsys.readouterr().out.splitlines()]


def test_mending_the_broken_run_gives_its_answers(capsys):
    run = functools.partial(printed_after_mending, TRAINING, "broken_run", ["Z_small", "y_small"])
    clocks = [[], [("    t = t + 1", "        t = t + 1")], [("t = t + 1", "t = t + len(y)")]]
    one, both, by_epochs = (float(run([("y[k]", "y[i]"), *c], capsys)[3][2]) for c in clocks)
    assert_right(TRAINING, mended_losses=[one, both])
    assert shares(TRAINING, "mended_losses", [one, by_epochs]) == [0.5, 0.5]


def test_mending_the_broken_search_gives_its_answers(capsys):
    mends = [
        ("X, y = np.vstack([X, X]), np.r_[y, y]", ""),
        ("np.eye(Z.shape[1])", "np.diag(np.arange(Z.shape[1]) > 0)"),
    ]
    log = printed_after_mending(TUNING, "broken_search", ["X_pilot", "y_pilot"], mends, capsys)
    assert_right(TUNING, mended_losses=[float(log[k][1]) for k in (2, -1)])


def test_mending_the_broken_report_gives_its_answers(capsys):
    run = functools.partial(printed_after_mending, JUDGING, "broken_report", ["X_train", "y_train"])
    mends = [
        ("rng.permutation(1500)[1000:]", "np.setdiff1d(np.arange(1500), known)"),
        ("plus[:, None] >= minus", "np.sign(plus[:, None] - minus) / 2 + 0.5"),
        ("replace=False", "replace=True"),
    ]
    first, last = run(mends[:1], capsys), run(mends, capsys)
    assert_right(JUDGING, mended_areas=[float(log[0][-1]) for log in (first, last)])
    assert float(last[1][3]) < float(last[0][-1]) < float(last[1][5])
    assert last[2][-1] == "0.500"


def learning(eta, epochs, ages=()):
    def learn(X, y, X_new):
        X, X_new = (np.c_[part, part[:, :1] >= ages] for part in (X, X_new))
        return Classifier(eta=eta, epochs=epochs).fit(X, y).decision_function(X_new)

    return learn


def proximal_rule(X, y, alpha, step, updates):
    units = fit_scaler(X)
    Z, w = prepare(X, *units), np.zeros(X.shape[1] + 1)
    for _ in range(updates):
        w = proximal_step(w, gradient(w, Z, y), step, alpha)
    return w, *units


def validated_ridge(X, y):
    folds = make_folds(y, 2)
    alpha = min([0.1, 1], key=lambda alpha: cross_validate(X, y, folds, alpha, "l2"))
    return Classifier(alpha).fit(X, y).rule


def deciding(columns=slice(None), is_local=False, searches=False):
    def decide(X, y, miss, prevalence):
        X = X * np.isin(range(30), np.arange(30)[columns])
        miss *= prevalence / (1 - prevalence) * np.sum(y < 0) / np.sum(y > 0) if is_local else 1
        known = 700 if searches else 1000
        model = Classifier(0.01, epochs=5).fit(X[:known], y[:known])
        if searches:
            return *model.rule, cheapest_threshold(y[700:], model.decision_function(X[700:]), miss)
        return *model.rule, -np.log(miss)

    return decide


def constant_rule(X, y):
    return np.r_[-special.logit(np.mean(y > 0)), 0 * X[0]], *fit_scaler(X)


#: The assignment, its project, a method, and the points that the method earns out of 6.
METHODS = {
    "a constant score": (TRAINING, "learn", lambda X, y, X_new: np.full(len(X_new), -1.1), 0),
    "a short step": (TRAINING, "learn", learning(0.03, 5), 2),
    "a tuned step": (TRAINING, "learn", learning(0.3, 5), 4),
    "a step in age": (TRAINING, "learn", learning(0.5, 10, [22]), 6),
    "no weights": (TUNING, "tune", constant_rule, 0),
    "no penalty": (TUNING, "tune", lambda X, y: Classifier().fit(X, y).rule, 0),
    "ridge": (TUNING, "tune", validated_ridge, 2),
    "lasso by SGD": (TUNING, "tune", lambda X, y: Classifier(0.05, "l1").fit(X, y).rule, 4),
    "lasso in full": (TUNING, "tune", lambda X, y: proximal_rule(X, y, 0.04, 1, 60), 6),
    "everybody": (JUDGING, "decide", lambda X, y, *_: (*constant_rule(X, y), -np.inf), 0),
    "no prices": (JUDGING, "decide", lambda X, y, *town: deciding()(X, y, 1, 0.25), 0),
    "one price": (JUDGING, "decide", lambda X, y, *town: deciding()(X, y, 8, 0.25), 0),
    "the first columns": (JUDGING, "decide", deciding(slice(18)), 2),
    "prices": (JUDGING, "decide", deciding(), 4),
    "prices and prevalence": (JUDGING, "decide", deciding(is_local=True), 6),
    "a search": (JUDGING, "decide", deciding(is_local=True, searches=True), 6),
}


@pytest.mark.parametrize("method", METHODS)
def test_a_method_reaches_its_tier_on_both_seeds(method):
    part, name, answer, points = METHODS[method]
    assert shares(part, name, answer) == pytest.approx([points / 6] * 2)


@pytest.mark.parametrize(
    ("part", "name", "answer", "words"),
    [
        (TRAINING, "mean_loss", lambda w, Z, y: np.log1p(np.exp(-y * (Z @ w))).mean(), "overflow"),
        (
            TRAINING,
            "gradient",
            lambda w, Z, y: Z.T @ (special.expit(Z @ w) - y) / len(y),
            "0 and 1",
        ),
        (TUNING, "decay_step", lambda w, g, step, a: (1 - step * a) * w - step * g, "threshold"),
        (JUDGING, "auc", lambda y, s: np.mean(s[y > 0, None] > s[y < 0]), "tie"),
    ],
)
def test_a_natural_slip_is_named(part, name, answer, words):
    assert all(words in verdict.hint for verdict in verdicts(part, name, answer))


def test_the_code_that_a_student_keeps_works_by_itself_on_other_data():
    cells = [cell.source for cell in master(JUDGING).cells]
    kept = [cell for cell in cells if cell.startswith(("### BEGIN SOLUTION\ndef fit_", "def "))]
    X, y = datasets.breast_cancer()
    rows = np.array_split(np.random.default_rng(0).permutation(len(y)), 3)
    names, printed = ["train", "valid", "test"], []
    file = {"np": np, "print": printed.append}
    for name, some in zip(names, rows, strict=True):
        file |= {f"X_{name}": X[some], f"y_{name}": y[some]}
    exec("\n".join(cell for cell in kept if "### BEGIN SOLUTION" in cell), file)
    exec(cells[-2].split("```python")[1].split("```")[0], file)
    area, cost = printed
    assert area > 0.97
    assert cost < np.mean(y < 0) / 2
