"""What version 0.2.0 pickled opens whole, and goes on as it would have."""

import gzip
import pickle
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from samples import parameters

from lincls import sg
from lincls.model import LinearModel

FILE = Path(__file__).parents[1] / "stored/training_0.2.0.pickle.gz"
STORED = pickle.loads(gzip.decompress(FILE.read_bytes()))
X = STORED["X"]


def assert_same(fit, old, stopped=True):
    np.testing.assert_allclose(parameters(fit), old["parameters"], atol=1e-10)
    assert (fit.epochs, fit.steps, fit.corrections) == old["counts"][:3]
    assert not stopped or fit.stopped == old["counts"][3]
    assert fit.running_risk == pytest.approx(old["running_risk"])
    assert (fit.history is None) == (old["history"] is None)
    for name, values in (old["history"] or {}).items():
        np.testing.assert_allclose(getattr(fit.history, name), values, atol=1e-10)


@pytest.mark.parametrize("name", STORED["trainers"])
def test_a_trainer_goes_on_from_the_middle_of_its_epoch(name):
    stored, y, so_far, later = STORED["trainers"][name]
    trainer = pickle.loads(stored)
    if so_far:
        assert_same(trainer.train(X, y, epochs=0), so_far, stopped=False)
    fit = pickle.loads(pickle.dumps(trainer)).train(X, y, epochs=6)
    if trainer.step.head_start is None:
        assert_same(fit, later)
    else:  # The default step is another now, so the path differs. It must lead as low.
        assert (fit.epochs, fit.steps) == later["counts"][:2]
        sample, old = trainer.sample(X, y), LinearModel(*np.split(later["parameters"], [3]))
        objective = partial(sample.objective, trainer.loss, trainer.regularizer)
        assert objective(fit) < 1.1 * objective(replace(old, intercept=old.intercept.item()))


@pytest.mark.parametrize("name", STORED["fits"])
def test_a_fit_keeps_its_account(name):
    stored, old = STORED["fits"][name]
    fit = pickle.loads(stored)
    assert isinstance(fit, sg.Fit)
    assert_same(fit, old)
    assert set(fit.predict(X).tolist()) == set(fit.labels)


@pytest.mark.parametrize("name", STORED["models"])
def test_a_model_gives_the_same_scores(name):
    stored, scores = STORED["models"][name]
    model = pickle.loads(stored)
    np.testing.assert_allclose(model.decision_function(X), scores)
    assert model.feature_names is None


@pytest.mark.parametrize("name", STORED["classifiers"])
def test_a_classifier_goes_on_with_partial_fit(name):
    stored, scores, later = STORED["classifiers"][name]
    classifier = pickle.loads(stored)
    np.testing.assert_allclose(classifier.decision_function(X), scores)
    trainer = classifier._stream.trainers[0]
    steps = trainer.steps
    coef = classifier.partial_fit(X, STORED["words"]).coef_
    assert trainer.steps == steps + len(X)
    assert np.linalg.norm(coef - later) < 0.25 * np.linalg.norm(later)  # The step is another now.
