"""Two fork servers for all the tests that grade."""

import os

import pytest
from notebooks import MASTERS, SUMS, code_in

from lincls.course.marking import examiner
from lincls.course.sandbox import launching

MORE = ["import numba, pandas, sklearn.metrics, sklearn.neighbors"]


@pytest.fixture(scope="session")
def shared_fork_servers():
    """Starting a server takes longer than most tests. Marking is as it always is."""
    servers = {}

    class Shared(launching.Launcher):
        def close(self):
            pass

    def shared(code, *rest):
        libraries = launching._imported_libraries(code)
        is_heavy = any(not name.startswith(("numpy", "lincls.course")) for name in libraries)
        code = [cell for path in MASTERS for cell in code_in(path)] + MORE if is_heavy else SUMS
        key = is_heavy, launching.CAN_FORK, os.environ.get("PYTHONPATH"), repr(rest)
        return servers.get(key) or servers.setdefault(key, Shared(code, *rest))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(examiner, "Launcher", shared)
        yield
    for server in servers.values():
        launching.Launcher.close(server)
