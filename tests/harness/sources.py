"""The product's C files as text, for the tests that read them."""

import re
from pathlib import Path

from harness.paths import CHECKOUT

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def c_files(*folders: str) -> list[Path]:
    """Leaves out probed.h, which a build writes."""
    found = [path for folder in folders for path in sorted((CHECKOUT / folder).rglob("*.[ch]"))]
    assert found
    return [path for path in found if path.name != "probed.h"]


def code(path: Path) -> str:
    return COMMENT.sub("", path.read_text())


def prose(comment: str) -> str:
    """A comment's words, on one line."""
    return " ".join(re.sub(r"^\s*/?\*+/?|\*/$", "", comment, flags=re.MULTILINE).split())
