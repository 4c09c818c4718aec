import json
import re

import nbformat
import pytest
from notebooks import CENTRE, HEADER, MEAN, MEAN_CHECK, ROOT, SUMS, code_in, write_notebook

from lincls.cli import main


@pytest.fixture
def release(tmp_path, capsys):
    """Release SUMS with one piece of its text replaced. Gives the error, or "" if there is none."""

    def run(old="", new="", out="out"):
        assert any(old in cell for cell in SUMS)
        master = write_notebook(tmp_path / "sums.ipynb", [c.replace(old, new) for c in SUMS])
        status = main(["release", str(master), "--out", str(tmp_path / out)])
        error = capsys.readouterr().err
        assert status == bool(error)
        return error

    return run


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("/ len(x)", "/ 2", "fails example 1"),
        ("/ len(x)", "/ size", "NameError"),
        ("x - x.mean()", "x - np.random.rand()", "Is it random"),
        ("return x - x.mean()", "x -= 1; return x", "changed an argument"),
        ("return x - x.mean()", "from lincls import losses; return losses.hinge(x)", "may_use="),
        *(
            ("points=3", f"points=3, may_use=[{name!r}]", advice)
            for name, advice in [
                ("SciPy", "Did you mean 'scipy'?"),
                ("scikit-learn", "Did you mean 'sklearn'?"),
                ("lincls.loses.hinge", "Did you mean 'lincls.losses'?"),
                ("qqqq", "Is it installed?"),
            ]
        ),
        ("import numpy as np", "import numpi", "cell 2 fails: ModuleNotFoundError"),
        (CENTRE, "def centre(x):\n    return x - x.mean()", "centre earns marks unsolved"),
        ("abs(np.mean(x))", "np.mean(x)", "no hidden case catches the mistake 'The sign"),
        ("abs(np.mean(x))", "x.sum()", "cannot tell the mistake"),
        ("[2 / 3, 1 / 3]", "[0.333, 0.667]", "catches the mistake 'Other way"),
        ("[2 / 3, 1 / 3]", "5", "not a possible answer"),
        ('task.hidden("any numbers")', "task.example(np.ones(2));", "no hidden cases"),
        ("rng.normal(size=3)", "np.arange(3.0)", "needs an example"),
        ("rng.normal(size=3)", "rng.normals()", "drawing 'any numbers' raised AttributeError"),
        (MEAN, MEAN.replace("### END SOLUTION", ""), "has no ### END SOLUTION"),
        (MEAN, MEAN.replace("### BEGIN SOLUTION", ""), "out of place"),
        (MEAN, MEAN + "\n### BEGIN HIDDEN TESTS", "not a marker"),
        *(
            ("import numpy as np", f"import numpy as np\n{line}", "not a marker")
            for line in [
                "b = 42  # SOLUTION",
                "b = 42 #solution no prompt",
                "# BEGIN PROMPT",
                "# HIDDEN",
            ]
        ),
        ("import numpy as np", f"import numpy as np\nopen({__file__!r})", "on any machine"),
        (MEAN, MEAN + "\nmean([1])", "must run from top to bottom"),
        (MEAN_CHECK, MEAN_CHECK.replace("### CHECK", ""), "must begin with ### CHECK"),
        ('function("centre"', 'function("mean"', "second time"),
        ('function("centre"', 'function("center"', "after the cell that defines center"),
        ('"positive numbers")', '"positive numbers", id="2")', "the id '2' is used twice"),
        ("points=3", "points=0", "more than 0 points"),
        ("format=1", "format=2", "format 2"),
        (HEADER, "", "### ASSIGNMENT"),
    ],
)
def test_an_unsound_master_is_refused(release, tmp_path, old, new, message):
    assert message in release(old, new)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "marker", ["### BEGIN SOLUTION", "#BEGIN SOLUTION", "## begin solution ##"]
)
def test_solutions_and_hidden_cases_stay_behind(release, tmp_path, marker):
    assert not release("### BEGIN SOLUTION", marker)
    text = (tmp_path / "out" / "sums.ipynb").read_text()
    assert not [secret for secret in ("secret recipe", "91.25", "1 / 3", "task.") if secret in text]
    assert "thirds = ...  # Your answer." in code_in(tmp_path / "out" / "sums.ipynb")


def test_outputs_metadata_and_written_solutions_stay_behind(tmp_path):
    master = write_notebook(tmp_path / "sums.ipynb", SUMS)
    content = json.loads(master.read_text())
    content["metadata"]["widgets"] = content["cells"][1]["metadata"]["note"] = "secret"
    content["cells"][2]["outputs"] = [{"output_type": "stream", "text": "secret"}]
    source = "Why?\n### BEGIN SOLUTION\nsecret ![](attachment:a.png)\n### END SOLUTION"
    pictures = {"a.png": {"image/png": "secret"}}
    content["cells"].append({"cell_type": "markdown", "source": source, "attachments": pictures})
    master.write_text(json.dumps(content))
    assert main(["release", str(master), "--out", str(tmp_path / "out")]) == 0
    text = (tmp_path / "out" / "sums.ipynb").read_text()
    assert "Why?" in text
    assert "secret" not in text


def test_an_untouched_release_is_renewed_but_work_is_never_overwritten(release, tmp_path):
    target = tmp_path / "out" / "sums.ipynb"
    assert not release()
    assert not release("import numpy as np", "import numpy as np  # New.")
    assert "# New." in target.read_text()
    target.write_text(work := target.read_text().replace("thirds = ...", "thirds = [1, 2]"))
    assert "has work in it" in release()
    assert target.read_text() == work


def test_a_cell_can_read_what_an_earlier_one_saved(tmp_path):
    cells = [*SUMS, "np.save('a.npy', 1)", "np.load('a.npy')"]
    master = write_notebook(tmp_path / "sums.ipynb", cells)
    assert main(["release", str(master), "--out", str(tmp_path / "out")]) == 0


def test_the_master_itself_is_never_overwritten(release, tmp_path):
    assert "has work in it" in release(out=".")
    assert code_in(tmp_path / "sums.ipynb") == SUMS


def test_the_master_in_the_guide_releases_and_earns_full_marks(tmp_path, grade, capsys):
    guide = (ROOT / "docs" / "instructors.md").read_text("utf-8")
    kinds = {"python": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    blocks = re.findall(r"```(python|markdown)\n(.*?)```", guide, re.DOTALL)
    cells, master = [kinds[kind](source) for kind, source in blocks], tmp_path / "a.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells), master)
    (tmp_path / "prices.csv").write_text("1\n2\n4\n")
    assert main(["release", str(master), "--out", str(tmp_path / "handout")]) == 0
    assert "none needs a look" in capsys.readouterr().out
    row = grade(master, master=master)["a"]
    assert (row["mean"], row["mean_price"], row["status"]) == ("2", "1", "not yet marked")
