"""A master, and the handout that version 0.2.0 made of it. As .json, no tool will rewrite them."""

import shutil
from pathlib import Path

from notebooks import ANSWERS, code_in

from lincls.cli import main
from lincls.course.sandbox.shell import Shell

STORED = Path(__file__).parent / "format1_notebooks"
MORE = {
    "pick": "pick = 'b'",
    "sealed": "sealed = 'c'",
    "even": "even = 8",
    "guess": "guess = np.mean",
}
RIGHT = [*code_in(STORED / "handout.json"), *(ANSWERS | MORE).values()]


def test_the_handout_still_checks_answers_and_names_mistakes():
    shell = Shell()
    assert not any(map(shell.run, RIGHT))
    check = shell.user_ns["check"]
    headline = "6 of 6 tasks pass their checks (9 of 9 points); 1 of 1 answers are recorded"
    assert str(check.progress()).startswith(headline)
    for name, wrong, words in [
        ("mean", "np.sum", "That is the sum."),
        ("mean", "lambda x: x[99]", "That runs off the end."),
        ("thirds", "[0.67, 0.33]", "Other way round."),
        ("pick", "'a'", "Not the first."),
        ("sealed", "'a'", "Recorded"),
        ("even", "3", "That is odd."),
        ("guess", "np.sum", "That is the sum."),
    ]:
        shell.run(f"{name} = {wrong}")
        assert words in str(check(name))


def test_the_master_grades_that_handout_and_releases_over_it(grade, tmp_path):
    master = shutil.copy(STORED / "master.json", tmp_path / "master.ipynb")
    assert grade({"right": RIGHT}, master=master).scores() == {"right": "10"}
    (tmp_path / "out").mkdir()
    handout = shutil.copy(STORED / "handout.json", tmp_path / "out" / "master.ipynb")
    assert main(["release", str(master), "--out", str(handout.parent)]) == 0
    assert "format=3" in handout.read_text("utf-8")
