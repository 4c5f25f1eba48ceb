"""The product's C files as text, for the tests that read them."""

import re
from pathlib import Path

from harness.paths import CHECKOUT

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
PRODUCT = "drivers", "include", "providers"


def c_files(*places: str) -> list[Path]:
    """Each place is a file or a folder. Leaves out probed.h, which a build writes."""
    found = []
    for root in (CHECKOUT / place for place in places):
        found += [root] if root.is_file() else sorted(root.rglob("*.[ch]"))
    assert found
    return [path for path in found if path.name != "probed.h"]


def code(path: Path) -> str:
    return COMMENT.sub("", path.read_text())


def comments() -> list[tuple[str, str]]:
    """Each comment of the product, after the name of its file."""
    paths = c_files(*PRODUCT)
    return [(path.name, text) for path in paths for text in COMMENT.findall(path.read_text())]


def prose(comment: str) -> str:
    """A comment's words, on one line."""
    return " ".join(re.sub(r"^\s*/?\*+/?|\*/$", "", comment, flags=re.MULTILINE).split())
