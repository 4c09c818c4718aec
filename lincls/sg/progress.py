"""What a strategy may see of a run, and its random numbers."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lincls.losses import Loss
from lincls.model import LinearModel
from lincls.sample import Sample


@dataclass
class Progress:
    """What a stopping rule, or a step that jumps, may ask after an epoch.

    Attributes
    ----------
    sample : Sample
        The training objects.
    loss : Loss
        The loss.
    fit_intercept : bool
        Whether the run has an intercept.
    model : callable
        ``model()`` is what the run would return now: the average, if one is kept.
    latest : callable
        ``latest()`` is the model after the latest step.
    running_risk : callable
        ``running_risk()`` is the estimate Q, for a rule that `needs_running_risk`.
    objective : callable
        ``objective(model)`` is its weighted mean loss on the training objects, plus its penalty.
    checked : callable
        ``checked(X, y, sample_weight)`` makes a sample of other objects, such as held-out ones.

    Examples
    --------
    >>> from lincls import sg
    >>> class LowEnough(sg.stopping.Stop):
    ...     def is_met(self, progress):
    ...         return progress.objective(progress.model()) < 0.1
    >>> sg.train([[1], [-1]], [1, -1], step=1, stop=LowEnough()).epochs
    5
    """

    sample: Sample
    loss: Loss
    fit_intercept: bool
    model: Callable[[], LinearModel]
    latest: Callable[[], LinearModel]
    running_risk: Callable[[], float]
    objective: Callable[[LinearModel], float]
    checked: Callable[..., Sample]


@dataclass
class RandomStream:
    """NumPy's generator for one purpose in one epoch, so that a run can be taken up anywhere.

    The generator is made on first use, since that takes longer than a small epoch.
    """

    seed: int
    epoch: int
    purpose: str

    @cached_property
    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.epoch, zlib.crc32(self.purpose.encode())])

    def __getattr__(self, name: str) -> Any:
        getattr(np.random.Generator, name)  # What a generator lacks, such as pickle's hooks, fails.
        return getattr(self.generator, name)
