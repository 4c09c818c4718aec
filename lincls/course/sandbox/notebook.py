"""A notebook that runs in a child process, whatever its cells do."""

import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import get_args

from lincls.course.notebooks import code_of
from lincls.course.sandbox.session import EVENTS, Message, Session, Stopped
from lincls.course.sandbox.watchdog import Allowance, Breach
from lincls.course.student import libraries, values
from lincls.course.student.attempts import Attempt, Outcome, Question
from lincls.course.student.diagnosis.findings import TITLES, Finding
from lincls.course.student.diagnosis.trial import Inquiry
from lincls.course.student.forms import Form
from lincls.course.student.history import Step
from lincls.course.work import Work

#: By the number of a code cell: what it printed, and its pictures as PNG in base64.
Drawn = dict[int, tuple[str, list[str]]]
MOST_FAILURES, MOST_RESTARTS = 1000, 30
#: Beside Python's own, the errors of libraries that students often meet.
KNOWN_ERRORS = (
    "AxisError",
    "LinAlgError",
    "TypingError",
    "UFuncTypeError",
    "UsageError",
    "URLError",
    "gaierror",
)
#: These point at the line to blame. For any other error the statement is named.
PARSING_ERRORS = ("IndentationError", "SyntaxError", "TabError")
UNREADABLE = Breach("gave a reply that could not be read")


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Failure:
    """A statement that raised an error, or that was stopped for a `breach`."""

    step: Step
    attempt: Attempt
    breach: Breach | None = None


@dataclass(frozen=True)
class Origin:
    """What `History` knows of an answer."""

    tasks: list[str]
    failures: list[Failure]
    states: int = 1
    preferred: str = ""
    outdated: tuple[str, ...] = ()


class RunningNotebook:
    """When a statement kills its process, the notebook runs again without that statement.

    `right` has pickled answers to use in place of the notebook's own. Unless the code is
    `confined` it may have read the master, so then none of the words that it says are passed on.
    """

    def __init__(
        self,
        work: Work,
        start: Callable[[Work, Allowance], Session],
        allowance: Allowance,
        forms: dict[str, Form],
        right: dict[str, str],
        confined: bool,
    ) -> None:
        self.work, self.allowance, self.confined = work, allowance, confined
        self.failures: dict[Step, Failure] = {}
        #: Why a question about each name was stopped, if one was.
        self.breaches: dict[str, Breach] = {}
        #: The numbers of the code cells whose text and pictures are wanted, and what they showed.
        self.watched: list[int] = []
        self.drawn: Drawn = {}
        self._start, self._right = start, right
        self._forms = {name: asdict(form) for name, form in forms.items()}
        self._code = code_of(work.cells)
        companions = (
            file.decode(errors="replace") for n, file in work.files.items() if n.endswith(".py")
        )
        self.text = "\n".join([*self._code, *companions])
        self._session: Session | None = None
        self._played = 0
        self._left_out: list[Step] = []
        self._at: tuple[Step, str] = (0, 0), ""

    def append(self, source: str) -> None:
        """Add a cell, which runs before the next question."""
        self._code.append(source)

    @contextmanager
    def trying(self, source: str, seconds: float) -> Iterator[None]:
        """Add a cell, and for a while allow each step only so many `seconds`."""
        self._ready()
        usual, self.allowance.step = self.allowance.step, seconds
        self.append(source)
        try:
            yield
        finally:
            self.allowance.step = usual

    def ask(self, question: Question, is_public: bool = False) -> list[Attempt]:
        """An error's message could spell out hidden cases, so it is kept only for public ones."""
        try:
            reply = self._ready().request("ask", **vars(question))
            attempts = self._attempts(reply, len(question.each(Attempt("missing"))))
            return [a if is_public else replace(a, detail=_safe_detail(a)) for a in attempts]
        except Stopped as stop:
            self._require_time()
            self.breaches[question.name] = stop.breach
            return question.each(Attempt("stopped", detail=stop.breach.text))

    def diagnose(self, inquiry: Inquiry) -> Finding | None:
        """Raises `Stopped`. Of code that is not confined, only the kind of mistake is passed on."""
        parts: Message = vars(inquiry) | {"question": vars(inquiry.question)}
        reply = self._ready().request("diagnose", **parts)
        if (kind := str(reply.get("kind"))) not in TITLES:
            return None
        return Finding(kind, str(reply.get("text"))[:700] if self.confined else TITLES[kind])

    def origin(self, name: str) -> Origin:
        session = self._ready()
        try:
            reply = session.request("describe", name=name)
            steps = [step for step in map(tuple, reply["failures"]) if step in self.failures]
            tasks = [task for task in self._forms if task in reply["tasks"]]
            failures = [self.failures[step] for step in steps]
            preferred = reply["preferred"] if reply["preferred"] in ("earlier", "later") else ""
            outdated = tuple(task for task in tasks if task in reply["outdated"])
            return Origin(tasks, failures, 1 + (reply["states"] == 2), preferred, outdated)
        except (Stopped, LookupError, TypeError):
            return Origin([], [])

    def finish(self) -> None:
        """Run every cell that has not been run."""
        self._ready()

    def close(self) -> None:
        if self._session is not None:
            self._session.close()

    def _ready(self) -> Session:
        """A process in which every cell has been run."""
        while True:
            self._require_time()
            if self._session is None or not self._session.is_open:
                self._session, self._played = self._start(self.work, self.allowance), 0
                files = self._session.files
                self._session.request("prepare", forms=self._forms, files=files, right=self._right)
            if self._played == len(self._code):
                return self._session
            cells = list(enumerate(self._code))[self._played :]
            try:
                self._session.request(
                    "play", self._note, cells=cells, left_out=self._left_out, watched=self.watched
                )
                self._played = len(self._code)
            except Stopped as stop:
                self._session.close()
                step, line = self._at
                self.failures[step] = Failure(
                    step, self._own(Attempt("stopped", line=line)), stop.breach
                )
                self._left_out.append(step)

    def _require_time(self) -> None:
        if self.allowance.left <= 0 or len(self._left_out) > MOST_RESTARTS:
            raise OutOfTimeError

    def _note(self, event: Message) -> None:
        assert self._session is not None
        watchdog = self._session.watchdog
        cell, statement = map(int, event[min(EVENTS & event.keys())])
        step = range(len(self._code)).index(cell), statement
        if "at" in event:
            self._at = step, str(event["line"])
            watchdog.begin_step()
        elif "drawn" in event:
            if self.confined:
                self.drawn[cell] = str(event["text"]), list(map(str, event["pictures"]))
        elif "mended" in event:
            self.failures.pop(step, None)
        elif len(self.failures) < MOST_FAILURES:
            attempt = _attempt(event["attempt"])
            if attempt.error not in PARSING_ERRORS:
                attempt = replace(attempt, line=self._at[1])
            self.failures[step] = Failure(step, self._own(attempt), watchdog.breach)

    def _attempts(self, reply: Message, count: int) -> list[Attempt]:
        """Student code can write any reply that it likes."""
        try:
            attempts = [_attempt(data) for data in reply["attempts"]]
            for attempt in attempts:
                values.decode(attempt.value)
        except Exception:
            raise Stopped(UNREADABLE) from None
        outcomes = set(get_args(Outcome)) - {"stopped"}  # Only the grader may say that.
        if len(attempts) != count or any(attempt.outcome not in outcomes for attempt in attempts):
            raise Stopped(UNREADABLE)
        return list(map(self._own, attempts))

    def _own(self, attempt: Attempt) -> Attempt:
        """The attempt with no words but Python's, and those that the student handed in."""
        is_known = (
            not attempt.error or hasattr(builtins, attempt.error) or attempt.error in KNOWN_ERRORS
        )
        return replace(
            attempt,
            detail=attempt.detail if self.confined else _safe_detail(attempt),
            error=attempt.error if is_known else "an error",
            line=attempt.line if attempt.line in self.text else "",
        )


def _safe_detail(attempt: Attempt) -> str:
    return libraries.known_package(attempt.detail) if attempt.outcome == "borrowed" else ""


def _attempt(data: Message) -> Attempt:
    texts = {key: str(data[key])[:300] for key in ("detail", "error", "line")}
    return Attempt(str(data["outcome"]), data["value"], **texts)  # type: ignore[arg-type]
