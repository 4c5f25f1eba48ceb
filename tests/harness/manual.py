"""The commands in docs/, so that tests run them as they are written."""

import re

from harness.paths import CHECKOUT


def documented(page: str, heading: str) -> list[str]:
    """The shell blocks of one section."""
    text = (CHECKOUT / "docs" / page).read_text()
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks: list[str] = re.findall(r"```sh\n(.*?)\n```", section, re.DOTALL)
    assert blocks, f"{page} has no commands under {heading}"
    return blocks


def as_root(page: str, heading: str) -> list[str]:
    """Likewise, for the rig's guests, which have no sudo and no need of it."""
    return [f'sudo() {{ "$@"; }}\n{block}' for block in documented(page, heading)]
