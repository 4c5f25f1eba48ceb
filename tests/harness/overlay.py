"""One tunnel between two Ethernet functions, of a kind that the device offloads."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.ethernet import Ethernet, Pair, run_together

# Between them they have both outer protocols, with and without an outer checksum.
OVERLAYS = {
    "vxlan": "dstport 4789 remote {peer.ipv4} noudpcsum",
    "geneve": "remote {peer.ipv6} noudp6zerocsumtx",
}


@contextmanager
def overlay(pair: Pair, kind: str) -> Iterator[str]:
    """Yields the client's command for an echo through it, over inner IPv4 and IPv6."""
    def create(ethernet: Ethernet) -> str:
        options = OVERLAYS[kind].format(peer=ethernet.adapter.peer)
        host = ethernet.adapter.guest + 1
        return f"""ip -batch - <<EOF
link add overlay mtu 1400 type {kind} id 1 {options}
address add 198.51.100.{host}/28 dev overlay
address add 2001:db8:ff::{host}/64 dev overlay nodad
link set overlay up
EOF"""

    run_together(pair, create)
    yield "ip_echo both 198.51.100.1 2001:db8:ff::1"
    run_together(pair, lambda _: "ip link delete overlay")
