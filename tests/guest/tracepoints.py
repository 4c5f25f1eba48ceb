"""The tracepoints of a guest's kernel. Debian's kernels have them, and the debug kernel has not."""

from contextlib import contextmanager

TRACEFS = "/sys/kernel/tracing"


@contextmanager
def recording(guest, event):
    """Yields a list that is filled with a line for each hit when the block ends."""
    lines = []
    guest.run(f"""
        mount -t tracefs tracefs {TRACEFS}
        cd {TRACEFS}; : >trace; echo {event} >set_event""")
    yield lines
    text = guest.run(f"cd {TRACEFS}; : >set_event; cat trace; cd /; umount {TRACEFS}")
    lines += [line for line in text.splitlines() if not line.startswith("#")]
