"""Settings for the tests, for the examples in docstrings, and for nbval."""

import gc
import sys
import tempfile

import matplotlib as mpl
import nbval.kernel
import pytest
from kernels import Forker
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

mpl.use("agg")
pytest_plugins = ["fork_servers"]


def pytest_configure(config):
    if sys.platform == "linux":  # Elsewhere forking is absent or unsafe.
        forker = Forker()
        nbval.kernel.start_new_kernel = forker.start_new_kernel
        config.add_cleanup(forker.close)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A chapter's claims are worked out anew with the book's build. nbval holds its outputs."""
    for item in items:
        if item.path.match("tests/book/test_[0-9]*.py"):
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group(item.path.stem))  # They share their fixtures.


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks through all the libraries and tests again.


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Put a cell before and a cell after each chapter, so that one execution serves two checks."""
    report = yield
    if isinstance(collector, IPyNbFile):
        collector.skip_compare += ("text/html",)  # A still's has a widget's id, and is not stored.
    if report.passed and collector.path.match("book/[0-9]*.ipynb"):
        script = str(collector.config.rootpath / "tests/book/live_figures.py")
        watch = f"_watcher = __import__('runpy').run_path({script!r})['Watcher']()"
        # A reader who downloads a chapter has no other file of the book beside it.
        leave = f"__import__('os').chdir({tempfile.gettempdir()!r})"
        report.result = [
            _silent_cell(collector, "preparation", f"{watch}; {leave}"),
            *report.result,
            _silent_cell(collector, "later_cells_do_not_spoil_a_live_figure", "_watcher.check()"),
        ]
    return report


def _silent_cell(notebook, name, source):
    cell = new_code_cell(source, execution_count=1)  # nbval compares only cells that have run.
    options = {"check": True, "check_exception": False, "skip": False}
    return IPyNbCell.from_parent(notebook, name=name, cell_num=-1, cell=cell, options=options)
