"""Play wrong attempts against the handouts in exercises/, and count those that get a diagnosis.

In a file, a line ``==== SET TASK`` opens a task, where SET is the beginning of a handout's name.
Each attempt is a line ``-- what the mistake is``, and then the code of the answer cell.
Whether a diagnosis names that mistake is for the reader to judge: both are printed.
"""

import argparse
import io
import os
import re
import signal
import tempfile
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from lincls.course.author import markup
from lincls.course.notebooks import code_of, defines, read_cells
from lincls.course.sandbox.shell import Shell
from lincls.course.student.diagnosis.findings import title_of

ROOT = Path(__file__).parents[1]
RIGHT, OWN, RECURRING, CHECKPOINT, COMPLAINT, SILENT = OUTCOMES = (
    "right after all",
    "diagnosed by its author",
    "diagnosed as recurring",
    "led to a checkpoint",
    "told the complaint of the task's test",
    "not diagnosed",
)


@dataclass(frozen=True)
class Attempt:
    set: str
    task: str
    mistake: str
    code: str


def read_attempts(text: str) -> Iterator[Attempt]:
    for section in re.split(r"^==== *", text, flags=re.MULTILINE)[1:]:
        heading, *attempts = re.split(r"^-- ", section, flags=re.MULTILINE)
        if len(names := heading.partition("\n")[0].split()) != 2:
            raise SystemExit(f"a heading is `==== SET TASK`, not `==== {' '.join(names)}`")
        for attempt in attempts:
            mistake, _, code = attempt.partition("\n")
            yield Attempt(names[0], names[1], mistake.strip(), code.strip("\n"))


def handout_of(name: str) -> Path:
    beginning = Path(name).stem.zfill(2)
    paths = sorted(ROOT.glob(f"exercises/{beginning}*.ipynb"))
    if len(paths) != 1:
        raise SystemExit(f"{name!r} begins the names of {len(paths)} handouts, not of one")
    return paths[0]


def play(
    handout: Path, attempts: list[Attempt], seconds: float
) -> Iterator[tuple[Attempt, str, str]]:
    """Each attempt with its outcome and the check's words. A fork keeps it from the others."""
    (setup,) = [cell for cell in code_of(read_cells(handout.read_bytes())) if "SelfCheck(" in cell]
    master = read_cells((ROOT / "solutions" / handout.name).read_bytes())
    cells = [c.source for c in master if c.kind == "code" and not markup.private_kind(c)]
    shell, waiting = Shell(), list(attempts)
    _run(shell, setup)
    for source in cells:
        if markup.solution_blocks(source):
            for attempt in [a for a in waiting if defines(source, a.task)]:
                if attempt.task in shell.user_ns["check"].names:
                    waiting.remove(attempt)
                    yield attempt, *_in_a_fork(shell, attempt, seconds)
        if waiting and not re.search(r"\b(check\.progress|labs\.|drills\.)", source):
            _run(shell, source)
    if waiting:
        raise SystemExit(f"{handout.name} has no task {waiting[0].task!r}")


def _in_a_fork(shell: Shell, attempt: Attempt, seconds: float) -> tuple[str, str]:
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)  # By default the signal ends the process.
            os.write(writing, "\n".join(_checked(shell, attempt)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as pipe:
        outcome, _, words = pipe.read().partition("\n")
    os.waitpid(child, 0)
    return (outcome, words) if outcome else (SILENT, f"It died, or ran for over {seconds:g} s.")


def _checked(shell: Shell, attempt: Attempt) -> tuple[str, str]:
    if error := _run(shell, attempt.code):
        return SILENT, f"The cell raised {error}."
    with _quietly():
        forecast = shell.user_ns["check"].forecast(attempt.task, afresh=True)
    verdict = forecast.verdict
    words = "\n".join(filter(None, [verdict.message, verdict.hint and f"» {verdict.hint}"]))
    if verdict.state == "right":
        return RIGHT, words
    if verdict.hint:
        return RECURRING if title_of(verdict.mistake) else OWN, words
    if forecast.check.test and not (verdict.attempt and verdict.attempt.outcome != "value"):
        return COMPLAINT, words
    return CHECKPOINT if "checkpoint that is off" in verdict.message else SILENT, words


def _run(shell: Shell, source: str) -> str:
    with _quietly():
        error = shell.run(source)
    return error.describe_error() if error else ""


@contextmanager
def _quietly() -> Iterator[None]:
    with (
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.diagnoses", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--seconds", type=float, default=10, help="processor time for one attempt")
    parser.add_argument("--undiagnosed", action="store_true", help="print only those with no hint")
    options = parser.parse_args(arguments)
    os.environ["MPLBACKEND"] = "agg"
    by_handout = defaultdict(list)
    for file in options.files:
        for attempt in read_attempts(file.read_text("utf-8")):
            by_handout[handout_of(attempt.set)].append(attempt)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for handout, attempts in by_handout.items():
            for attempt, outcome, words in play(handout, attempts, options.seconds):
                counts[outcome] += 1
                if outcome in (CHECKPOINT, COMPLAINT, SILENT) or not options.undiagnosed:
                    print(
                        f"{handout.stem} {attempt.task}: {attempt.mistake}\n  [{outcome}]", end=" "
                    )
                    print(words.replace("\n", "\n  "), flush=True)
    print(f"\n{counts.total()} attempts")
    for outcome in OUTCOMES:
        print(f"{counts[outcome]:5} {counts[outcome] / max(counts.total(), 1):4.0%} {outcome}")
    if wrong := counts.total() - counts[RIGHT]:
        share = (counts[OWN] + counts[RECURRING]) / wrong
        print(f"Of the {wrong} wrong ones, {share:.0%} get a diagnosis.")


if __name__ == "__main__":
    main()
