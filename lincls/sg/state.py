"""The numbers that the kernel updates, and how to read a model out of them."""

import sys
from typing import Any

import numpy as np

from lincls import sample
from lincls.model import LinearModel
from lincls.regularizers import ElasticNet
from lincls.sg import automatic, weights

_FLOATS = "intercept", "risk", "forgetting"  # The estimate Q and its λ; zero turns it off.
_KINDS = {
    int: ("t", "corrections"),  # Steps made, and those of them that the loss moved.
    bool: ("fit_intercept", "uses_margin", "has_l1"),
    float: _FLOATS + weights.SCALARS + automatic.SCALARS,
}
_FIELDS = [(name, kind) for kind, names in _KINDS.items() for name in names]
#: The single numbers of a run, as one record that compiled code can change in place.
SCALARS = np.dtype((np.record, np.dtype(_FIELDS, align=True)))

sys.modules["lincls.sg.sample"] = sample  # Where trainers that 0.2.0 pickled look for it.


class State:
    """All that the kernel must remember in order to continue exactly."""

    def __init__(self, start: LinearModel, **numbers: Any) -> None:
        self.scalars, width = np.zeros(1, SCALARS), len(start.weights)
        self.weights = weights.Weights(start.weights.copy(), np.zeros(width), *np.zeros((4, 1)))
        self.set(scale=1, intercept=start.intercept, **numbers)

    def __getitem__(self, name: str) -> Any:
        return self.scalars[name].item()

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if (old := stored.get("record")) is not None:  # Pickled by 0.2.0, which kept no slopes.
            arrays = weights.Weights(*stored["vectors"], *stored["penalty"])
            self.scalars, self.weights = np.zeros(1, SCALARS), arrays
            self.set(**{name: old[name] for name in old.dtype.names if name in dict(_FIELDS)})
            self.set(scale_sum=old["pending_scale"], square_sum=old["sum_of_squares"])
            self.set(slope_sum=old["t"])
        else:
            vars(self).update(stored)

    def set(self, **numbers: Any) -> None:
        for name, number in numbers.items():
            self.scalars[name] = number

    def set_penalty(self, regularizer: ElasticNet | None) -> None:
        w = self.weights
        l1, l2 = regularizer.strengths(len(w.unscaled)) if regularizer else np.zeros((2, 1))
        if len(l1) > len(w.l1):  # From one for all to one for each.
            weights.use_up_scale(w, self.scalars[0], 0.0)
            w = weights.Weights(*w[:2], *np.repeat(w[2:], len(l1), axis=1))
        self.weights, w.l1[:], w.l2[:] = w, l1, l2
        self.set(has_l1=np.count_nonzero(l1 + w.threshold), least_l2=l2[l2.argmin()])

    def latest(self) -> LinearModel:
        """The weights after the latest step."""
        w, latest = self.weights, np.empty(len(self.weights.unscaled))
        weights.write(latest, w.unscaled, self["scale"], w.threshold)
        return LinearModel(latest, self["intercept"])

    def model(self) -> LinearModel:
        """The average of the weights if one is being kept, else the `latest` ones."""
        if (averaged := self["t"] - self["average_from"]) <= 0:
            return self.latest()
        # Averaging before shrinking keeps the zeros of L1 exact.
        total = self.weights.unscaled_sum + self["scale_sum"] * self.weights.unscaled
        weights.write(total, total, 1.0, self.weights.threshold_sum)
        return LinearModel(total / averaged, self["intercept_sum"] / averaged)

    def move_to(self, model: LinearModel) -> None:
        """Replace the latest weights, and leave their past as it was."""
        w = self.weights
        unscaled = (model.weights + np.sign(model.weights) * w.threshold) / self["scale"]
        w.unscaled_sum[:] -= self["scale_sum"] * (unscaled - w.unscaled)
        w.unscaled[:], self.scalars["intercept"] = unscaled, model.intercept
