"""The outer loop of stochastic gradient: the start, the epochs, and the watch for divergence."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from lincls import losses
from lincls.base import inputs, matrix
from lincls.model import LinearModel, Names, require_same_columns
from lincls.regularizers import ElasticNet
from lincls.sample import UNUSED, Sample, checked_sample, joined_labels
from lincls.sg import automatic, kernel, orders, plans, starts, steps, stopping
from lincls.sg.progress import Progress, RandomStream
from lincls.sg.recorder import Recorder
from lincls.sg.results import DivergenceError, Fit
from lincls.sg.safeguard import safeguarded
from lincls.sg.state import State

#: A risk this many times that of the start and of w = 0 means that the run has diverged.
ABSURD_GROWTH = 1e4
#: Stands for a table that the kernel should do without.
NO_TABLE = np.empty((0, 0))


@dataclass(eq=False)
class Trainer:
    """A run that can be continued: on the same objects, on the next chunk, or after Ctrl-C.

    Each call of `train` goes on from exactly where the last one stopped, and the trainer can be
    pickled in between.

    Parameters
    ----------
    loss : Loss, str or callable
        One of `lincls.losses`, its name, or your own function of the margin.
    regularizer : L1, L2, ElasticNet or None
        The penalty. This attribute may be changed between calls.
    init : str, Start, array or LinearModel
        The first weights; see `sg.starts`.
    order : str or Order
        Which object comes next; see `sg.orders`.
    step : str, float, callable or Step
        How far each step goes; see `sg.steps`.
    stop : str, Stop, list or None
        When to end a call early; see `sg.stopping`.
    fit_intercept : bool
        If False the boundary passes through the origin.
    average : bool or int
        Return the mean of the weights over all steps (True), or over those after this many.
    forgetting : float or None
        λ in the running estimate Q := (1 − λ)Q + λ𝓛. It is 1/ℓ if a rule or a history needs Q.
    history : bool or "epochs"
        Keep every step (True), or the last of each epoch, in ``fit.history``.
    class_weight : dict, "balanced" or None
        What each label counts for.
    pos_label : optional
        The positive label, unless the labels are −1/+1, 0/1 or booleans.
    seed : int, Generator or None
        The same seed gives the same run. None gives a new run each time.

    Attributes
    ----------
    epochs : int
        Epochs finished so far.

    Examples
    --------
    >>> import numpy as np
    >>> from lincls import sg
    >>> X, y = np.array([[1.0], [2.0], [-1.0], [-3.0]]), np.array([1, 1, -1, -1])
    >>> trainer = sg.Trainer("hinge", order="sequential")
    >>> for chunk in (slice(0, 2), slice(2, 4)):
    ...     fit = trainer.train(X[chunk], y[chunk])
    >>> fit.weights == sg.train(X, y, "hinge", order="sequential", epochs=1).weights
    array([ True])
    """

    loss: Any = losses.logistic
    regularizer: ElasticNet | None = None
    _: KW_ONLY
    init: Any = "zeros"
    order: Any = "shuffled"
    step: Any = "auto"
    stop: Any = None
    fit_intercept: bool = True
    average: bool | int = False
    forgetting: float | None = None
    history: bool | str = False
    class_weight: Mapping[Any, float] | str | None = None
    pos_label: Any = None
    seed: Any = 0

    state: Any = field(default=None, init=False, repr=False)
    _names: Names = field(default=None, init=False, repr=False)
    #: Whether every call has had the same objects, and their digest while that matters.
    _is_whole: bool = field(default=False, init=False, repr=False)
    _digest: Any = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.loss, self.seed = losses.resolve(self.loss), inputs.seed(self.seed)
        self.init, self.order = starts.resolve(self.init), orders.resolve(self.order)
        self.step, self._rules = steps.resolve(self.step), stopping.resolve(self.stop)
        if not isinstance(self.regularizer, ElasticNet | None):
            raise ValueError(f"regularizer must be L1, L2 or ElasticNet; got {self.regularizer!r}")
        if self.history not in (False, True, "epochs"):
            raise ValueError(f'history must be False, True or "epochs"; got {self.history!r}')
        if self.forgetting is not None:
            inputs.number(self.forgetting, "forgetting", high=1, above=True)
        if isinstance(self.init, starts.At) and self.init.intercept and not self.fit_intercept:
            raise ValueError("init has an intercept, but fit_intercept is False")
        self.epochs, self._epoch_began = 0, (0, 0)  # At which step, and on how many objects.
        self._recorder: Any = None
        self._labels: Any = None
        self._mean_cost: Any = None

    @property
    def steps(self) -> int:
        """Steps made so far."""
        return self.state["t"]

    def train(
        self,
        X: Any,
        y: ArrayLike,
        *,
        epochs: int = 1,
        max_steps: int | None = None,
        sample_weight: ArrayLike | None = None,
        progress: bool = False,
    ) -> Fit:
        """Make more passes, over the same objects or over others.

        Parameters
        ----------
        X : array, data frame or sparse matrix
            One row per object, with the same columns in every call.
        y : array
            The labels, which may all be of one class.
        epochs : int
            The most passes to make. An epoch left unfinished on the same objects is the first.
        max_steps : int or None
            The most steps to make in this call.
        sample_weight : array or None
            What each object counts for, divided by the mean weight of the first chunk.
        progress : bool
            Show a progress bar.

        Returns
        -------
        Fit
            The model so far, with an account of all the calls.
        """
        sample = self.sample(X, y, sample_weight)
        self._is_whole |= self.state is None
        if self._digest and self._digest != sample.digest:  # No epoch to take up again.
            self._is_whole, self._epoch_began = False, (self.steps, len(sample))
        try:
            self._digest = None
            fit = self.run(sample, epochs, max_steps, progress)
        finally:
            if self.state and (self._is_whole or self.steps > self._epoch_began[0]):
                self._digest = sample.digest
        return self.guarded(fit, sample) if self._is_whole else fit

    def sample(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Sample:
        """Check the objects, by themselves and against the earlier ones.

        :meta private:
        """
        sample = checked_sample(X, y, self.loss, sample_weight, self.class_weight, self.pos_label)
        require_same_columns(self._names, sample.feature_names)
        if self.state and sample.X.shape[1] != (width := len(self._first.weights)):
            raise ValueError(f"X has {sample.X.shape[1]} features, but the run began with {width}")
        self._labels = joined_labels(self._labels, sample.labels)
        self._names = self._names or sample.feature_names
        if self._mean_cost is None:
            self._mean_cost = (sample.costs / len(sample)).sum() if len(sample.costs) else 1.0
        if self._mean_cost != 1:
            sample.costs = sample.weights / self._mean_cost
        return sample

    def run(
        self, sample: Sample, epochs: int | None, max_steps: int | None, progress: bool = False
    ) -> Fit:
        """`train`, for objects that have been checked, and with no last look at the result.

        :meta private:
        """
        usual = 1000 if self._rules else 20
        epochs = inputs.count(usual if epochs is None else epochs, "epochs", 0)
        allowed = np.inf if max_steps is None else inputs.count(max_steps, "max_steps", 0)
        if self.state is None:
            self._start(sample, partial(self._rehearse, epochs=epochs, max_steps=max_steps))
        self.state.set_penalty(self.regularizer)
        if self.step.head_start is not None:
            settings = automatic.settings(self.loss, sample.X.shape[1])
            self.state.set(head_start=self.step.head_start, **settings)
        if self._epoch_began[1] != len(sample):
            self._epoch_began = self.steps, len(sample)

        with _bar(min(allowed, epochs * len(sample))) if progress else nullcontext() as bar:
            fit = self._fit(self._run_epochs(sample, epochs, self.steps + allowed, bar))

        if not np.isfinite(fit.weights.sum() + fit.intercept):
            self._diverged("the weights overflowed")
        if self.step.head_start is None and self.loss.can_diverge:  # Long before any overflow.
            risk, first = sample.risk(self.loss, fit), sample.risk(self.loss, self._first)
            at_zero = sample.risk_at_zero(self.loss)
            if not risk <= ABSURD_GROWTH * max(first, at_zero, self.loss.bend):
                self._diverged(f"the mean loss grew from {first:.3g} to {risk:.3g}")
        return fit

    def guarded(self, fit: Fit, sample: Sample) -> Fit:
        """The default step's result, judged by all the objects. `orders.Skip` means to ignore some.

        :meta private:
        """
        if self.step.head_start is None or isinstance(self.order, orders.Skip):
            return fit
        return safeguarded(fit, self._first, sample, self.loss, self.regularizer)

    def generator(self, purpose: str) -> Any:
        """Random numbers that depend only on the seed, the epoch and the `purpose`.

        :meta private:
        """
        return RandomStream(self.seed, self.epochs, purpose)

    def _start(self, sample: Sample, rehearse: starts.Rehearsal) -> None:
        """Step 1 of the book's algorithm: the first weights, and the first estimate Q."""
        start = self.init.choose(sample, self.generator("start"), rehearse)
        weights = np.asarray(start.weights, dtype=np.float64)
        if weights.shape != sample.X.shape[1:]:
            raise ValueError(
                f"init has {weights.size} weights, but X has {sample.X.shape[1]} features; "
                "give an intercept apart, as starts.At(weights, intercept)"
            )
        start = self._first = LinearModel(weights, start.intercept if self.fit_intercept else 0.0)
        average_from = 0 if self.average else np.inf
        if not isinstance(self.average, bool | np.bool_):
            average_from = inputs.count(self.average, "average", 0)
        self.state = State(start, average_from=average_from, fit_intercept=self.fit_intercept)
        self.state.set(uses_margin=not isinstance(self.loss, losses.TargetLoss))
        if self.forgetting or self.history or any(r.needs_running_risk for r in self._rules):
            forgetting = self.forgetting or 1 / len(sample)
            self.state.set(risk=sample.risk(self.loss, start), forgetting=forgetting)
        if self.history:
            self._recorder = Recorder(start, self.state["risk"], self.history != "epochs")

    def _rehearse(
        self, sample: Sample, start: LinearModel, epochs: int, max_steps: int | None, **changes: Any
    ) -> tuple[Fit, float]:
        init = start if self.fit_intercept else start.weights
        fit = replace(self, init=init, history=False, **changes).run(sample, epochs, max_steps)
        return fit, sample.objective(self.loss, self.regularizer, fit)

    def _run_epochs(self, sample: Sample, epochs: int, last_step: float, bar: Any) -> str:
        """Step 5: go on until a rule or a limit says to stop, and say which."""
        state, objective = self.state, partial(sample.objective, self.loss, self.regularizer)
        questions = state.model, state.latest, lambda: state["risk"], objective, self.sample
        progress = Progress(sample, self.loss, self.fit_intercept, *questions)
        for _ in range(epochs):
            if not self._run_epoch(sample, last_step, bar):
                return "step limit"
            if elsewhere := self.step.after_epoch(progress, self.generator("jumps")):
                state.move_to(elsewhere)
            self.epochs, self._epoch_began = self.epochs + 1, (self.steps, len(sample))
            for rule in self._rules:
                if rule.is_met(progress):
                    return rule.reason
        return "epoch limit"

    def _run_epoch(self, sample: Sample, last_step: float, bar: Any) -> bool:
        """Go through the present epoch in blocks, so that Ctrl-C works. True if it is finished."""
        picks = self._picks(sample)
        bands = self.order.bands(len(picks), self.generator("bands"))
        if bands is not None and isinstance(self.loss, losses.TargetLoss):
            raise ValueError(f"{self.order!r} goes by margins, which {self.loss!r} does not use")
        bands = NO_TABLE if bands is None else plans.checked_bands(bands, len(picks))

        work = len(sample.rows.values) // len(sample.targets) + len(self.state.weights.l1) + 20
        length = max(1, matrix.BLOCK_VALUES // (work + sample.X.shape[1] * (self.history is True)))
        began = self._epoch_began[0]
        end = int(min(len(picks), last_step - began))
        is_stream = isinstance(self.order, orders.Sequential)  # Its chunks must equal the whole.
        self.state.set(epoch_end=began + len(picks), epoch_length=0 if is_stream else len(picks))
        for first in range(self.steps - began, end, length):
            block = slice(first, min(first + length, end))
            self._run_block(sample, picks[block], bands[block], block.stop == len(picks))
            if bar is not None:
                bar.update(block.stop - first)
        return end == len(picks)

    def _picks(self, sample: Sample) -> Any:
        places = self.order.arrange(sample, self.generator("order"))
        return sample.objects(plans.checked_picks(places, len(sample)))

    def _run_block(self, sample: Sample, picks: Any, bands: Any, ends_epoch: bool) -> None:
        t, state, recorder, sizes = self.steps, self.state, self._recorder, UNUSED
        if self.step.head_start is None:
            times = np.arange(t + 1, t + 1 + len(picks))
            curvatures = partial(sample.curvatures, picks, self.loss, self.fit_intercept)
            sizes = plans.checked_sizes(self.step.sizes(times, curvatures), times, state.weights.l2)
        trace = recorder.blank_trace(len(picks), ends_epoch) if recorder else NO_TABLE
        (rows, *labels), places = sample.for_kernel(picks)
        value = self.loss.compiled_value.address if state["forgetting"] else 0
        formulas, plan = (
            (value, self.loss.compiled_derivative.address),
            (places, sizes, bands, trace),
        )
        made = kernel.take_steps((*rows, *labels), plan, formulas, (*state.weights,), state.scalars)
        if recorder:
            recorder.keep(trace, picks, made, t)
        if made < len(picks):
            self._diverged("the score or the slope of the loss is no longer finite")

    def _fit(self, stopped: str) -> Fit:
        model = self.state.model()
        for rule in self._rules:
            model = rule.choose(model)
        account = self.epochs, self.steps, self.state["corrections"], stopped
        risk = self.state["risk"] if self.state["forgetting"] else None
        records = risk, self._recorder and self._recorder.history(), self._labels
        return Fit(model.weights, model.intercept, *account, *records, feature_names=self._names)

    @np.errstate(all="ignore")
    def _diverged(self, symptom: str) -> NoReturn:
        cure = "Take a smaller step, or leave step= out for one that suits the data"
        if self.step.head_start is not None:
            cure = f"Check that {self.loss!r} has a minimum and a finite slope at every margin"
        error = DivergenceError(
            f"SG diverged by step {self.steps} with step={self.step!r}: {symptom}. {cure}; "
            "standardizing the features also helps"
        )
        error.fit = self._fit("diverged")
        raise error


def _bar(total: float) -> Any:
    from tqdm.auto import tqdm  # Slow to import, and seldom wanted.

    return tqdm(total=total, unit="step", unit_scale=True)
