"""The default step against no model at all, and against `SGDClassifier`."""

import numpy as np
import pytest
from samples import noisy_sample, parameters
from scipy import sparse
from sklearn.linear_model import SGDClassifier

from lincls import datasets, losses, sg
from lincls.regularizers import L1, L2
from lincls.sg import steps

WITH_A_LOSS_AT_ZERO = ["hinge", "logistic", "squared", "sigmoid", "exponential"]


def excess(fit, X, y, name):
    loss = losses.BY_NAME[name]
    return loss(fit.margins(X, y)).mean() - loss(0.0)


def test_outliers_do_not_wreck_the_exponential_loss():
    X, y = datasets.shuttle().standardized()
    for seed in range(40):
        fit = sg.train(X, y, "exponential", epochs=1, seed=seed)
        assert excess(fit, X, y, "exponential") <= 0
        assert (fit.predict(X) == y).mean() > 0.98


@pytest.mark.parametrize("loss", WITH_A_LOSS_AT_ZERO)
@pytest.mark.parametrize("order", ["shuffled", "sequential"])
@pytest.mark.parametrize(
    "cells", [(0, 0), (19, 2), (slice(3, None, 90), 7), ([0, 7, 9], [1, 2, 3])]
)
def test_wild_cells_cost_neither_the_loss_nor_the_accuracy(loss, order, cells):
    X, y = datasets.breast_cancer().standardized()
    for value in (999999, -1e20):
        X = X.copy()
        X[cells] = value
        fit = sg.train(X, y, loss, order=order, epochs=5)
        assert excess(fit, X, y, loss) <= 0
        assert (fit.predict(X) == y).mean() > 0.9


@pytest.mark.parametrize("loss", WITH_A_LOSS_AT_ZERO)
def test_no_short_or_hopeless_run_ends_above_zero_weights(loss):
    rng = np.random.default_rng(0)
    for seed in range(30):
        X = rng.standard_cauchy((rng.integers(2, 60), rng.integers(1, 9)))
        y = np.resize([1, -1], len(X))
        form = sparse.csr_array if seed % 2 else np.asarray
        trainer = sg.Trainer(loss, L1(0.01), seed=seed)
        for fit in (
            sg.train(form(X), y, loss, max_steps=1 + 3 * seed),
            *(trainer.train(form(X), y) for _ in range(3)),
        ):
            assert excess(fit, X, y, loss) <= 1e-12


def test_a_chunk_is_no_judge_of_the_whole_run():
    trainer = sg.Trainer()
    trainer.train([[1], [-1]] * 500, [1, -1] * 500)
    assert trainer.train([[1]], [-1]).weights[0] > 3


def scattered(length, width, entries):
    rng = np.random.default_rng(0)
    X = sparse.random_array((length, width), density=entries / width, format="csr", rng=rng)
    scores = X @ rng.normal(size=width)
    return X, np.where(scores + scores.std() / 2 * rng.normal(size=length) > 0, 1, -1)


SAMPLES = {
    "tiny": lambda: noisy_sample(length=150, width=3),
    "wide": lambda: noisy_sample(length=200, width=1000),
    "tall": lambda: noisy_sample(length=10_000, width=5),
    "raw units": datasets.breast_cancer,
    "sparse": lambda: scattered(5000, 3000, 15),
}


@pytest.mark.parametrize("name", [*SAMPLES, pytest.param("large", marks=pytest.mark.slow)])
def test_the_objective_is_no_higher_than_scikit_learns(name):
    X, y = SAMPLES[name]() if name in SAMPLES else scattered(80_000, 30_000, 60)
    for loss, theirs, penalty in [("hinge", "hinge", L2), ("logistic", "log_loss", L1)]:
        ours = sg.train(X, y, loss, penalty(1e-4), epochs=5)
        peer = SGDClassifier(theirs, penalty=penalty.__name__.lower(), max_iter=5, tol=None)
        peer.set_params(random_state=0).fit(X, y)
        objectives = [
            losses.BY_NAME[loss](y * model.decision_function(X)).mean() + penalty(1e-4)(weights)
            for model, weights in ((ours, ours.weights), (peer, peer.coef_[0]))
        ]
        assert objectives[0] <= objectives[1]


@pytest.mark.parametrize(
    ("loss", "theirs", "penalty"), [("hinge", "hinge", L1), ("logistic", "log_loss", L2)]
)
def test_one_epoch_on_features_that_are_not_centred(loss, theirs, penalty):
    X, y = datasets.breast_cancer()
    X, objectives = (X - X.min(axis=0)) / np.ptp(X, axis=0), []
    for seed in range(20):
        ours = sg.train(X, y, loss, penalty(1e-4), epochs=1, seed=seed)
        peer = SGDClassifier(theirs, penalty=penalty.__name__.lower(), max_iter=1, tol=None)
        peer.set_params(random_state=seed).fit(X, y)
        for model, weights in ((ours, ours.weights), (peer, peer.coef_[0])):
            risk = losses.BY_NAME[loss](y * model.decision_function(X)).mean()
            objectives.append(risk + penalty(1e-4)(weights))
    assert np.mean(objectives[::2]) <= np.mean(objectives[1::2])


def test_a_shuffled_epoch_ends_with_short_steps_and_a_stream_does_not():
    X, y = noisy_sample(length=1000)
    shuffled, stream = (
        sg.train(X, y, order=order, epochs=3, history=True).history.steps.reshape(3, -1)
        for order in ("shuffled", "sequential")
    )
    assert shuffled[2, 0] > 3 * shuffled[1, -1]
    assert stream[2, 0] == pytest.approx(stream[1, -1], rel=0.1)


@pytest.mark.parametrize("wrap", [steps.WithJumps, lambda s: steps.WithJumps(steps.WithJumps(s))])
def test_jumps_keep_the_head_start(wrap):
    X, y = noisy_sample()
    step = steps.Automatic(head_start=10**7)
    plain, jumping = (sg.train(X, y, step=s, epochs=2, history=True) for s in (step, wrap(step)))
    np.testing.assert_array_equal(jumping.history.steps, plain.history.steps)
    assert plain.history.steps.max() < 0.01
    assert parameters(jumping).any()
