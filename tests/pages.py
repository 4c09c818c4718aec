"""The pages of the built book, and the screens to try them on."""

from typing import NamedTuple

import pytest
import yaml
from notebooks import CHAPTERS, ROOT

SITE = ROOT / "_build" / "html"
CONTENTS = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [
    CONTENTS["root"],
    *(
        page["file"]
        for part in CONTENTS["parts"]
        for chapter in part["chapters"]
        for page in (chapter, *chapter.get("sections", []))
        if "file" in page  # The exercises start Python, and have tests of their own.
    ),
]
DESKTOP = {"viewport": {"width": 1366, "height": 900}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SCREENS = {"desktop": DESKTOP, "phone": PHONE}
CHAPTER_PAGES = [f"book/{path.stem}" for path in CHAPTERS]

every_page = pytest.mark.parametrize("name", PAGES)
every_chapter = pytest.mark.parametrize("name", CHAPTER_PAGES)
every_screen = pytest.mark.parametrize("screen", SCREENS.values(), ids=list(SCREENS))


class Load(NamedTuple):
    """One opening of a page, which all its checks share."""

    engine: str
    name: str
    device: str

    @property
    def scheme(self):
        return "dark" if self.device == "phone" or self.engine == "firefox" else "light"


def loaded(names, devices=("desktop",), firefox=()):
    """Run a test with `load` and its `page` for each of these, and for more loads in `firefox`."""
    loads = [Load("chromium", name, device) for name in names for device in devices]
    loads += [Load("firefox", name, device) for name, device in firefox]
    ids = ["-".join(load) for load in loads]
    groups = map(pytest.mark.xdist_group, ids)
    cases = [pytest.param(load, marks=group) for load, group in zip(loads, groups, strict=True)]
    return pytest.mark.parametrize("load", cases, ids=ids)
