"""Runs pvrdma-doctor in a guest, and reads its JSON."""

import json
import re
from dataclasses import dataclass
from typing import Any

from harness.coverage import COUNT_FOR_NOBODY
from harness.guest import Guest, Result
from harness.paths import CHECKOUT

AS_NOBODY = f"{COUNT_FOR_NOBODY}setpriv --reuid 65534 --regid 65534 --clear-groups"
VERSION = re.findall('PACKAGE_VERSION="(.*)"', (CHECKOUT / "dkms.conf").read_text())[0]

NO_MODULES = """
modules=/lib/modules/$(uname -r)
mount -t tmpfs tmpfs $modules
"""


@dataclass(frozen=True)
class Answer:
    status: int
    facts: dict[str, Any]

    @classmethod
    def parse(cls, result: Result) -> "Answer":
        """Skips whatever libraries said on standard error."""
        assert "{" in result.output, result
        return cls(result.status, json.loads(result.output[result.output.index("{"):]))

    @property
    def adapter(self) -> Any:
        return self.facts["adapters"][0]

    @property
    def fixes(self) -> dict[str, str]:
        """By the finding's id."""
        return {finding["id"]: finding["fix"] for finding in self.facts["findings"]}

    @property
    def verdict(self) -> tuple[int, list[str]]:
        return self.status, list(self.fixes)

    def trials(self, outcome: str) -> dict[str, str]:
        """The details of the self-test's trials that had this outcome, by name."""
        results = self.facts["self_test"]["results"].items()
        return {name: each["detail"] for name, each in results if each["outcome"] == outcome}


def with_version(version: str | None) -> str:
    """Staging that installs our module as on EL, but with a version of the same length, or none."""
    field = f"version={version}" if version else f"unknown={VERSION}"
    return f"""
module=$(readlink /lib/modules/$(uname -r)/updates/vmw_pvrdma.ko)
{NO_MODULES}
mkdir $modules/extra
objcopy --only-section=.modinfo $module small.ko
LC_ALL=C sed 's/version={VERSION}/{field}/' small.ko | xz >$modules/extra/vmw_pvrdma.ko.xz
printf '%s:\\n' kernel/ib_uverbs.ko extra/vmw_pvrdma.ko.xz >$modules/modules.dep
"""


def ask(guest: Guest, options: str = "", prefix: str = "") -> Answer:
    return Answer.parse(guest.attempt(f"{prefix} pvrdma-doctor --json {options}"))


def ask_staged(guest: Guest, staging: str) -> Answer:
    """Runs the staging script first, in a mount namespace that only the doctor shares."""
    return Answer.parse(guest.attempt(f"unshare --mount sh -e <<'END'\n{staging}\n"
                                      "pvrdma-doctor --json\nEND"))
