"""Collects the kernel's traces into a `History`."""

import numpy as np

from lincls.base.inputs import Floats, Integers
from lincls.model import LinearModel
from lincls.sg.kernel import INTERCEPT, RISK, SCORE, STEP, WEIGHTS
from lincls.sg.results import History

#: The most numbers that a history may hold: 800 MB.
LARGEST_HISTORY = 10**8


class Recorder:
    """Keeps the start, then every step or the last step of every epoch."""

    def __init__(self, start: LinearModel, risk: float, every_step: bool) -> None:
        self.every_step = every_step
        first = np.r_[np.zeros(WEIGHTS), start.weights][None]
        first[0, RISK], first[0, INTERCEPT] = risk, start.intercept
        self._traces, self._times = [first], [np.zeros(1, dtype=np.int64)]
        self._objects: list[Integers] = []
        self._size = first.size

    def blank_trace(self, steps: int, ends_epoch: bool) -> Floats:
        """Room for the last of the coming `steps` that are to be kept."""
        shape = steps if self.every_step else int(ends_epoch), self._traces[0].shape[1]
        self._size += shape[0] * shape[1]
        if self._size > LARGEST_HISTORY:
            raise ValueError(
                f"the history would hold over {LARGEST_HISTORY:,} numbers; "
                'use history="epochs", or fewer steps'
            )
        return np.empty(shape)

    def keep(self, trace: Floats, picks: Integers, made: int, t: int) -> None:
        """Keep what the kernel wrote while it made `made` of the steps `picks`, after step `t`."""
        recorded = np.arange(len(picks) - len(trace), made)
        self._traces.append(trace[: len(recorded)])
        self._times.append(t + 1 + recorded)
        self._objects.append(picks[recorded])

    def history(self) -> History:
        t, trace = np.concatenate(self._times), np.concatenate(self._traces)
        path = trace[:, WEIGHTS:], trace[:, INTERCEPT], trace[:, RISK]
        objects = np.concatenate(self._objects or [t[:0]])
        return History(t, *path, objects, trace[1:, SCORE], trace[1:, STEP])
