"""Each claim of chapter 13, worked out here in another way and then looked up in the text."""

import functools
import itertools
import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from notebooks import ROOT, printed_by, prose_of
from scipy import optimize, special, stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from lincls import datasets, metrics

CELLS = nbformat.read(ROOT / "book" / "13_case_study.ipynb", as_version=4).cells
PROSE, PRINTED = prose_of(CELLS), printed_by(CELLS)
SOLVED = (ROOT / "solutions" / "problems" / "13_case_study.md").read_text("utf-8")
CUTS = {
    "age": range(20, 80, 5),
    "education_num": range(2, 17),
    "hours_per_week": range(10, 75, 5),
}
WORDS = ["workclass", "marital_status", "occupation"]


def says(*phrases, where=PROSE):
    assert [phrase for phrase in phrases if phrase not in where] == []


@functools.cache
def people():
    table = pd.DataFrame(datasets.adult())
    return table.assign(high=table.income == ">50K", wed=table.marital_status.str.contains("civ"))


@functools.cache
def parts(seed=13):
    rows = np.random.default_rng(seed).permutation(len(people()))
    return [people().iloc[part] for part in np.split(rows, [16_000, 24_000])]


@functools.cache
def features(name):
    numbers = people()[list(CUTS)]
    one_hot = pd.get_dummies(people()[WORDS], prefix_sep=" is ")
    steps = pd.DataFrame({f"{c} >= {cut}": numbers[c] >= cut for c in CUTS for cut in CUTS[c]})
    codes = people()[WORDS].apply(lambda column: pd.factorize(column, sort=True)[0])
    more = {"codes": [numbers, codes], "one-hot": [numbers, one_hot], "psi": [steps, one_hot]}
    return pd.concat(more.get(name, [numbers]), axis=1).astype(float)


@functools.cache
def ridge(name, seed=13):
    """Everybody's score, by scikit-learn."""
    train, model = parts(seed)[0], LogisticRegression(solver="newton-cholesky", tol=1e-10)
    model.fit(features(name).loc[train.index], train.high, sample_weight=1 + 3 * train.high)
    return model.decision_function(features(name))


@functools.cache
def lasso(seed=13):
    """The card's weights and everybody's score, by SciPy, with w split into its two signs."""
    train, Z = parts(seed)[0], features("psi").to_numpy()
    signs, shares = np.where(train.high, 1, -1), np.where(train.high, 4, 1)
    signed = np.c_[Z[train.index], np.ones(len(train))] * signs[:, None]
    rates = np.r_[np.full(Z.shape[1], 0.004), 0]

    def objective(v):
        M = signed @ np.subtract(*np.split(v, 2))
        slope = -(shares * special.expit(-M)) @ signed / shares.sum()
        risk = np.average(np.logaddexp(0, -M), weights=shares)
        return risk + np.tile(rates, 2) @ v, np.r_[rates + slope, rates - slope]

    start, limits = np.zeros(2 * len(rates)), optimize.Bounds(0, np.inf)
    found = optimize.minimize(objective, start, jac=True, bounds=limits, tol=1e-13)
    w = np.subtract(*np.split(found.x, 2))
    return pd.Series(w, [*features("psi"), "to start with"]), Z @ w[:-1] + w[-1]


def paid(scores, part, miss=4):
    invited = np.asarray(scores)[part.index] >= 0
    return 1000 * (miss * (part.high & ~invited) + (~part.high & invited))


def dearer(rival, ours, part):
    d = paid(rival, part) - paid(ours, part)
    return rf"${d.mean():.0f} \pm {d.sem():.0f}$"


def exact_interval(k, m):
    low, high = stats.beta.ppf([0.025, 0.975], [k, k + 1], [m - k + 1, m - k])
    return np.nan_to_num(low), np.nan_to_num(high, nan=1)


def test_no_cell_names_the_test_set_before_it_is_opened():
    code = [cell.source for cell in CELLS if cell.cell_type == "code"]
    naming = [k for k, source in enumerate(code) if re.search(r"(\b|_)test\b", source)]
    assert naming[:2] == [0, next(k for k, source in enumerate(code) if "tested = {" in source)]
    assert len(re.findall(r"\btest\b", code[0])) == 1


def test_the_columns():
    train, _, test = parts()
    men, women = (train.high[train.sex == sex].mean() for sex in ("Male", "Female"))
    missing = train.high[train.occupation == "?"].mean()
    says(f"describes {len(people()):,} people", f"the other {len(test):,}")
    says(f"{men:.0%} of the men and {women:.0%} of the women")
    says(f"{missing:.0%} of them are high earners, against {train.high.mean():.0%}")
    says(f"into {features('psi').shape[1]} features")
    levels = train.groupby("education").education_num.unique().map(list)
    assert levels[["Preschool", "HS-grad", "Bachelors", "Doctorate"]].sum() == [1, 9, 13, 16]
    assert sorted(levels.sum()) == list(range(1, 17))
    assert all(train[column].nunique() == people()[column].nunique() for column in WORDS)


def test_the_baselines_and_the_encodings():
    valid = parts()[1]
    cost = {n: paid(ridge(n), valid).mean() for n in ("numbers", "codes", "one-hot")}
    says(f"by {cost['numbers']:.0f} to {paid(people().wed - 0.5, valid).mean():.0f}")
    says("from {numbers:.0f} only to {codes:.0f}".format(**cost), f"it to {cost['one-hot']:.0f}")
    says(f"another {dearer(ridge('one-hot'), ridge('psi'), valid)}")
    for rival in ("squared loss", "boosted trees"):
        excess, error = re.search(rf"{rival} .* (-?\d+) ± (\d+)", PRINTED).groups()
        assert abs(int(excess)) < 2 * int(error)
    excess, error = map(int, re.search(r"one pass .* (\d+) ± (\d+)", PRINTED).groups())
    says(rf"${excess} \pm {error}$, or about {excess / paid(ridge('psi'), valid).mean():.0%}")


def test_the_card_and_its_threshold():
    (weights, scores), valid = lasso(), parts()[1]
    printed = {line: float(w) for w, line in re.findall(r"^([-+]\d\.\d\d)  (.*)", PRINTED, re.M)}
    assert printed == pytest.approx(weights[weights != 0].to_dict(), abs=0.0051)
    assert [line for line in printed if re.search(r"workclass|\?|age >= [5-7]", line)] == []
    cost, full = paid(scores, valid).mean(), paid(ridge("psi"), valid).mean()
    says(f"has {len(printed) - 1} lines and costs {cost:.0f}, against {full:.0f}")

    counts = valid.groupby(scores[valid.index].round(9)).high.agg(["sum", "size"]).cumsum()
    misses, cleared = counts["sum"], counts["size"] - counts["sum"]
    least = {c: (c * misses + cleared.max() - cleared).min() / 8 for c in (2, 4, 8)}
    says(f"save about {cost - least[4]:.0f} in {cost:.0f}")
    assert all(paid(scores, valid, c).mean() < 1.1 * least[c] for c in least)


def test_the_verdict():
    scores, (_, valid, test) = lasso()[1], parts()
    cost, question = paid(scores, test), people().wed - 0.5
    assert round(cost.mean()) == round(paid(scores, valid).mean())
    says(f"question by {dearer(question, scores, test)}")
    says(f"shortness costs {dearer(scores, ridge('psi'), test)}")
    says(rf"${cost.mean():.0f} \pm {cost.sem():.0f}$ per thousand people")
    says(f"against {paid(question, test).mean():.0f} for asking")
    says(f"the card {roc_auc_score(test.high, scores[test.index]):.3f}", where=PRINTED)

    test = test.assign(found=scores[test.index] >= 0)
    high = test[test.high]
    ends = "from {:.0%} to {:.0%}".format(*exact_interval(high.found.sum(), len(high)))
    says(f"found {high.found.mean():.0%} of the high earners (95% confidence interval {ends})")
    assert test.high[test.found].mean() == pytest.approx(0.5, abs=0.01)
    sex, race = (high.groupby(column).found.mean() for column in ("sex", "race"))
    says(f"{sex.Male:.0%} of the men with high incomes, and only {sex.Female:.0%}")
    says(f"{race.White:.0%} of the White high earners and {race.Black:.0%} of the Black")
    says(f"only {sum(high.race == 'Black')} of the latter")
    wed, recall = high.groupby("sex").wed.mean(), high.groupby(["wed", "sex"]).found.mean()
    says(f"{wed.Male:.0%} of the men are married, but only {wed.Female:.0%}")
    assert recall[True].min() > 0.9 > 0.5 > recall[False].max()
    if_married_like_men = np.average(recall[:, "Female"], weights=[1 - wed.Male, wed.Male])
    assert if_married_like_men > sex.mean()


@pytest.mark.parametrize("seed", [13, 1])
def test_the_lessons_hold_for_another_split(seed):
    (weights, scores), valid = lasso(seed), parts(seed)[1]
    cost = {n: paid(ridge(n, seed), valid).mean() for n in ("codes", "one-hot", "psi")}
    assert cost["psi"] < cost["one-hot"] < cost["codes"] - 100
    assert np.count_nonzero(weights) - 1 <= 25
    assert paid(scores, valid).mean() < 1.04 * cost["psi"]
    valid = valid.assign(found=scores[valid.index] >= 0, p=special.expit(scores[valid.index]))
    recall = valid[valid.high].groupby("sex").found.mean()
    assert recall.Female < recall.Male - 0.1
    tenths = valid.groupby(valid.p // 0.1)[["p", "high"]].mean()
    assert len(tenths) == 10
    assert (tenths.p > tenths.high).all()


@pytest.mark.parametrize("m", [5, 48])
def test_the_exact_interval_covers_and_the_usual_one_does_not(m):
    k, p = np.arange(m + 1), np.linspace(0.001, 0.999, 500)[:, None]
    chances = stats.binom.pmf(k, m, p)
    kept = (chances.cumsum(axis=1) > 0.025) & (chances[:, ::-1].cumsum(axis=1)[:, ::-1] > 0.025)
    low, high = np.transpose([exact_interval(count, m) for count in k])
    assert (kept == ((low < p) & (p < high))).all()
    assert (chances * kept).sum(axis=1).min() >= 0.95
    usual = abs(k / m - p) <= 2 * np.sqrt(k * (m - k) / m**3)
    assert (chances * usual).sum(axis=1).min() < 0.1


def test_the_small_case_and_the_folded_solutions():
    says(rf"\approx {0.8**10:.2f}", rf"\approx {0.6**10:.3f}")
    says(f"a miss rate of {exact_interval(0, 10)[1]:.2f}")
    assert all(exact_interval(0, m)[1] < 3.7 / m for m in (1, 10, 3700))
    weights, scores = lasso()
    worker = people().query(
        "35 <= age < 40 and education_num == 13 and hours_per_week == 40"
        " and occupation == 'Sales' and marital_status == 'Divorced'"
    )
    score = scores[worker.index[0]]
    score_by_card = weights.round(2) @ [*features("psi").loc[worker.index[0]], 1]
    assert score < 0
    wedding = weights["marital_status is Married-civ-spouse"]
    says(f"= {score_by_card:.2f} ,", f"the score ${score_by_card + wedding:.2f}$")
    region = metrics.confusion([1, 1, -1, -1], [1, 0, 1, 0], 1, sample_weight=[44, 6, 266, 684])
    assert (region.recall, region.specificity) == pytest.approx((0.88, 0.72))
    says(rf"\approx {region.precision:.2f}$", f"= {region.cost(4):.0f}$, against 200")
    misses, false_alarms = np.sort(np.random.default_rng(0).exponential(size=(2, 50)))
    for c, h in itertools.product([1, 20], [0.01, 0.5, 2, 100]):
        true = h * c * misses + false_alarms[::-1]
        assert true[np.argmin(c * misses + false_alarms[::-1])] <= max(h, 1 / h) * true.min()


def test_the_assigned_solutions():
    for age, town in [(45, "B"), (30, "?"), (22, "D")]:
        row = [town == name for name in "ABC?"] + [age >= cut for cut in (30, 40, 50)]
        says(str(tuple(map(int, row))), where=SOLVED)
    for found, others in [(120, 40), (210, 200)]:
        right, cost = (found + 760 - others) / 1000, 4 * (240 - found) + others
        says(f"accuracy is {right:.0%} and its Cost is {cost}", where=SOLVED)
    d = 1000 * np.repeat([4, -4, -1, 1, 0], [40, 20, 150, 90, 7700])
    says(rf"${d.mean():.1f} \pm {stats.sem(d):.1f}$", where=SOLVED)
    first, second = (0.88 * pi / (0.88 * pi + 0.28 * (1 - pi)) for pi in (0.31, 0.11))
    says(f"they are {first:.2f} and {second:.2f}", where=SOLVED)
