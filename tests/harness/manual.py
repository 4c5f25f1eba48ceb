"""The pages of the manual, and their commands, so that tests run those as they are written."""

import re

from harness.paths import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def section_of(page: str, heading: str) -> str:
    text = (CHECKOUT / "docs" / page).read_text()
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def documented(page: str, heading: str) -> list[str]:
    """The shell blocks of one section."""
    blocks: list[str] = re.findall(r"```sh\n(.*?)\n```", section_of(page, heading), re.DOTALL)
    assert blocks, f"{page} has no commands under {heading}"
    return blocks


def as_root(page: str, heading: str) -> list[str]:
    """Likewise, for the rig's guests, which have no sudo and no need of it."""
    return [f'sudo() {{ "$@"; }}\n{block}' for block in documented(page, heading)]


def tabled(page: str, heading: str, column: str) -> list[str]:
    """What is in backticks in one column of a section's table."""
    lines = [line for line in section_of(page, heading).splitlines() if line.startswith("|")]
    header, *rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    cells = " ".join(row[header.index(column)] for row in rows)
    commands: list[str] = re.findall("`(.+?)`", cells)
    assert commands, f"{page} has no commands under {heading}"
    return commands
