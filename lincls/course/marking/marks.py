"""The marks of one work: each task judged, one slip paid for once, and doubt never made a zero."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial

from lincls.course.marking import explaining
from lincls.course.marking.scheme import Rubric, Scheme
from lincls.course.record.results import GRADED, Mark, Result
from lincls.course.sandbox.notebook import Origin, OutOfTimeError, RunningNotebook
from lincls.course.sandbox.session import Stopped
from lincls.course.student import values
from lincls.course.student.checkpoints import with_checkpoints
from lincls.course.student.checks import in_state
from lincls.course.student.diagnosis.findings import TITLES, Finding
from lincls.course.student.diagnosis.inquiring import inquiry_into
from lincls.course.student.verdicts import Verdict

#: Runs the work, with these pickled answers in the place of its own.
Opener = Callable[[dict[str, str]], RunningNotebook]


def mark_notebook(scheme: Scheme, notebook: RunningNotebook, rerun: Opener) -> Result:
    with ExitStack() as reruns:
        marking = _Marking(
            scheme, notebook, lambda right: reruns.enter_context(closing(rerun(right)))
        )
        try:
            return marking.result()
        except OutOfTimeError:
            notes = ["The notebook took over its limit of time.", *marking.notes()]
            return Result("out of time", notes, is_final=False)


def judge(rubric: Rubric, notebook: RunningNotebook, states: int = 1) -> Verdict:
    """The verdict of the hidden cases. They are tried once, in a state that visible ones choose."""
    state = _best_state(rubric, notebook, states)
    verdict = rubric.hidden.judge(in_state(notebook.ask, state), rubric.test)
    if not (verdict.details and rubric.hidden.form.is_function and notebook.confined):
        return verdict
    # An input that the student's own check shows is easier to follow up, and no secret.
    example = rubric.visible.judge(
        in_state(partial(notebook.ask, is_public=True), state), rubric.test
    )
    if not (example.details and (attempt := example.attempt)):
        return verdict
    is_news = attempt.outcome == "error" and attempt.detail and not attempt.line.startswith("raise")
    details = example.details + [("error", f"{attempt.error}: {attempt.detail}")] * bool(is_news)
    return replace(verdict, details=details, attempt=replace(attempt, detail=""))


def _best_state(rubric: Rubric, notebook: RunningNotebook, states: int) -> int:
    return rubric.public.best_state(notebook.ask, states, rubric.test)[0] if states > 1 else 0


class _Marking:
    def __init__(self, scheme: Scheme, notebook: RunningNotebook, rerun: Opener) -> None:
        self._rubrics, self._notebook, self._open = scheme.rubrics, notebook, rerun
        self._reruns: dict[tuple[str, ...], RunningNotebook] = {}
        #: By task, the second run in which it was judged.
        self._second: dict[str, RunningNotebook] = {}
        self._verdicts: dict[str, Verdict] = {}
        self._origins: dict[str, Origin] = {}

    def result(self) -> Result:
        self._notebook.finish()
        # Variables are read first, or a function could pass its hidden cases out through them.
        for name in sorted(self._rubrics, key=lambda n: self._rubrics[n].hidden.form.is_function):
            origin = self._origins[name] = self._notebook.origin(name)
            self._verdicts[name] = judge(self._rubrics[name], self._notebook, origin.states)

        settled, doubts, is_final = {}, [], True
        for name in self._rubrics:
            verdict = self._explained(name)
            if verdict.share < 1:
                about = name, self._verdicts[name], self._origins[name], self._notebook
                is_final &= not explaining.might_pass_another_time(*about)
                if doubt := explaining.doubt(*about):
                    doubts.append(f"{name} cannot be marked here: {doubt}")
                    continue
            settled[name] = verdict
        notes = doubts + self.notes()
        # Only now, so that neither the time nor the effects of further calls can move a mark.
        with suppress(OutOfTimeError, Stopped):
            for name, verdict in settled.items():
                settled[name] = self._diagnosed(name, verdict)
        marks = {
            name: Mark(
                v.points_of(self._rubrics[name].hidden.points),
                v.message,
                v.hint,
                v.mistake,
                v.details,
            )
            for name, v in settled.items()
        }
        return Result("in doubt" if doubts else GRADED, notes, marks, is_final and not doubts)

    def notes(self) -> list[str]:
        notes = explaining.failed_statements(self._notebook)
        for name, verdict in self._verdicts.items():
            # Gradescope shows notes at once, so they must not tell what the self-check does not.
            may_matter = verdict.share < 1 or not self._rubrics[name].public.tells
            if may_matter and (which := self._origins[name].preferred):
                notes.append(
                    f"{name} got another value after its check; the {which} one was marked."
                )
            notes += filter(None, [explaining.unseen_error(name, verdict, self._notebook)])
        return notes

    def _explained(self, name: str) -> Verdict:
        """The verdict with its true cause, and with what a right helper would have earned."""
        verdict, origin = self._verdicts[name], self._origins[name]
        if verdict.share == 1:
            return replace(verdict, message="Correct.")
        verdict = self._without_borrowed_words(verdict)
        verdict = replace(verdict, message=explaining.reason(verdict, origin, self._notebook))
        if not (slips := self._slips(name)):
            return verdict
        names = (f"earlier {task}" if task in origin.outdated else task for task in slips)
        theirs, better = " and ".join(names), self._with_right(name, slips)
        if better and better.share == 1:
            why = f"Correct in itself. It fails only through your {theirs}, at no further cost."
            return Verdict("right", why, 1)
        why = f"{verdict.message} It also relies on your {theirs}."
        if better is None:
            return replace(verdict, message=why)
        best = better if better.share >= verdict.share else verdict
        why += " With that put right it still fails, and only its own fault costs points."
        return replace(best, message=why, details=verdict.details)

    def _slips(self, name: str) -> list[str]:
        """The earlier answers on which this one relies, and which are or were wrong."""
        origin, earlier = self._origins[name], list(self._rubrics)
        return [
            task
            for task in earlier[: earlier.index(name)]
            if task in origin.outdated or (task in origin.tasks and self._verdicts[task].share < 1)
        ]

    def _diagnosed(self, name: str, verdict: Verdict) -> Verdict:
        """With what checkpoints and visible cases show of its cause. No hidden case is used."""
        rubric, notebook, origin = self._rubrics[name], self._notebook, self._origins[name]
        if verdict.share == 1 or verdict.state != "wrong":
            return verdict
        if name in self._second:  # There no earlier answer is to blame.
            notebook, origin = self._second[name], self._second[name].origin(name)
        elif self._slips(name):
            return verdict
        if origin.failures or name in notebook.breaches:
            return verdict
        if not rubric.visible.form.is_function:
            return with_checkpoints(rubric.visible, verdict, notebook.ask, invites=False)
        state, public = _best_state(rubric, notebook, origin.states), verdict
        if verdict.suspect is not None and not verdict.hint:  # That call is a hidden one.
            public = rubric.visible.judge(in_state(notebook.ask, state), rubric.test)
        inquiry = inquiry_into(rubric.visible, public, state)
        finding = notebook.diagnose(inquiry) if inquiry else None
        if inquiry and finding and notebook is not self._notebook:
            # That run holds solutions, so it gives the kind, and only the first may give the words.
            state = _best_state(rubric, self._notebook, self._origins[name].states)
            question = replace(inquiry.question, state=state)
            own = self._notebook.diagnose(replace(inquiry, question=question))
            is_same = own and own.kind == finding.kind
            finding = own if is_same else Finding(finding.kind, TITLES[finding.kind])
        return finding.added_to(verdict) if finding else verdict

    def _with_right(self, name: str, slips: list[str]) -> Verdict | None:
        """A second run, which is given solutions. So nothing that it says or returns is shown."""
        right = {task: pickled for task in slips if (pickled := self._rubrics[task].right)}
        rubric = self._rubrics[name]
        # A second try at a choice would let a student offer two options.
        if not right or not rubric.is_own_work or rubric.hidden.form.options:
            return None
        if (key := tuple(right)) not in self._reruns:
            self._reruns[key] = self._open(right)
        rerun = self._second[name] = self._reruns[key]
        return judge(rubric, rerun, rerun.origin(name).states)

    def _without_borrowed_words(self, verdict: Verdict) -> Verdict:
        """Unconfined code can read the master, and could hand it back as its answer."""
        attempts = filter(None, [verdict.attempt])
        answers = [values.decode(attempt.value) for attempt in attempts]
        is_foreign = values.holds_text(answers) and str(*answers) not in self._notebook.text
        if self._notebook.confined or not is_foreign:
            return verdict
        details = [
            detail for detail in verdict.details if detail[0] not in ("found", "your answer")
        ]
        return replace(verdict, message="Not right.", details=details)
