"""A clean Debian guest's files, in which commands run natively, and which can become a disk.

Installing means compiling and packing an initramfs, which takes many minutes under emulation.
"""

import re
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness.guest import CommandFailed, Result
from harness.paths import BUILD, CHECKOUT

CLEAN_GUEST = Path("/usr/lib/rig/guest")
CLEAN_DEBIAN_11 = Path("/usr/lib/rig/guest-11")
COMPILER_CACHE = BUILD / "rig/ccache"
TIMEOUT = 900

# Other tools' records and caches, DKMS's signing key, and the initramfs, which is checked by name.
BOOKKEEPING = re.compile(
    r"/var/(adm|log|cache|lib/(apt|dnf|dpkg|initramfs-tools|rpm|sudo|zypp))/|/run/"
    r"|/var/lib/dkms/mok\.|/boot/initr|.*/__pycache__/"
)

RELEASE = "release=$(ls /lib/modules); modules=/lib/modules/$release\n"

SCAN = r"find / -xdev -mindepth 1 -type d -printf '%p\t\n' -o -printf '%p\t%s %T@ %m %l\n'"


class Tree:
    """Layers over a clean guest. It and its forks see "shared" as /mnt/shared."""

    def __init__(self, shared: Path, layers: Sequence[Path] = (CLEAN_GUEST,)) -> None:
        self.shared = shared
        self._layers = layers
        self._directory = Path(tempfile.mkdtemp(dir=shared.parent))
        COMPILER_CACHE.mkdir(parents=True, exist_ok=True)

    def fork(self) -> "Tree":
        """A copy to change. This one must not change afterwards."""
        return Tree(self.shared, [self._directory / "changes", *self._layers])

    def attempt(self, script: str) -> Result:
        namespaces = ["unshare", "--mount", "--pid", "--uts", "--fork", "--kill-child"]
        command: list[str | Path] = [
            *namespaces,
            CHECKOUT / "tests/harness/rig/overlay",
            self._directory,
            ":".join(map(str, self._layers)),
            script,
            self.shared,
            COMPILER_CACHE,
        ]
        done = subprocess.run(command, user=0, group=0, timeout=TIMEOUT, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT)
        return Result(done.returncode, done.stdout)

    def run(self, script: str) -> str:
        """Runs a script as root under "sh -e". Returns its output, or raises CommandFailed."""
        result = self.attempt(script)
        if result.status:
            raise CommandFailed(f"status {result.status}: {script}\n{result.output}")
        return result.output

    def staged(self, script: str) -> "Tree":
        """A fork that the script has changed. It finds its kernel in $release and $modules."""
        tree = self.fork()
        tree.run(RELEASE + script)
        return tree

    def differences(self, other: "Tree") -> set[str]:
        """The paths that only one has, or whose contents differ, apart from bookkeeping."""
        ours, theirs = self._scan(), other._scan()
        touched = [path for path in ours.keys() & theirs.keys() if ours[path] != theirs[path]]
        changed = self._contents(touched) ^ other._contents(touched)
        return (ours.keys() ^ theirs.keys()) | {line.split("  ")[1] for line in changed}

    def _contents(self, paths: list[str]) -> set[str]:
        files = f"find /dev/null {shlex.join(paths)} -maxdepth 0"
        script = rf"{files} -printf '%m%l  %p\n' -type f -exec sha256sum {{}} +"
        return set(self.run(script).splitlines())

    def _scan(self) -> dict[str, str]:
        entries = [line.split("\t") for line in self.run(SCAN).splitlines()]
        return {path: facts for path, facts in entries if not BOOKKEEPING.match(path + "/")}


def as_user(script: str) -> str:
    """A command that runs the script as the ordinary user, in the clone."""
    return f"runuser -u user -- sh -ec {shlex.quote(f'cd /home/user/pvrdma; {script}')}"
