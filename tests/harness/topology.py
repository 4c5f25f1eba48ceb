"""The virtual hardware of a pair of guests. Adapter n of one is wired to adapter n of the other."""

import os
from dataclasses import dataclass
from typing import Literal

GUESTS = 2
CLIENT = 1
PLAIN_NIC_SLOT = 4
FIRST_SLOT = 5


@dataclass(frozen=True)
class Adapter:
    guest: int
    index: int
    hot_added: bool = False  # behind a root port, which takes its slot on the main bus

    @property
    def device(self) -> int:
        """Its number in the model."""
        return self.index * GUESTS + self.guest

    @property
    def peer(self) -> "Adapter":
        return Adapter(1 - self.guest, self.index, self.hot_added)

    @property
    def slot(self) -> int:
        return FIRST_SLOT + self.index

    def pci_address(self, function: int) -> str:
        bus, slot = (1, 0) if self.hot_added else (0, self.slot)
        return f"0000:{bus:02x}:{slot:02x}.{function}"

    @property
    def mac(self) -> str:
        return f"00:50:56:00:{self.index:02x}:{self.guest + 1:02x}"

    @property
    def ipv4(self) -> str:
        """In a /28."""
        return f"192.0.2.{self.index * 16 + self.guest + 1}"

    @property
    def ipv6(self) -> str:
        """In a /64."""
        return f"2001:db8:{self.index + 1}::{self.guest + 1}"

    @property
    def rdma_socket(self) -> str:
        return f"rdma{self.device}.sock"

    @property
    def ethernet_socket(self) -> str:
        return f"eth{self.device}.sock"

    @property
    def link(self) -> str:
        """QEMU's name for its cable."""
        return f"link{self.index}"

    @property
    def tap(self) -> str:
        """Like the bridge, it is named after the process, as pytest's workers share a network."""
        return f"tap{os.getpid()}.{self.device}"

    @property
    def bridge(self) -> str:
        return f"br{os.getpid()}.{self.index}"


@dataclass(frozen=True)
class Topology:
    kernel: str = "6.12"
    client_arguments: str = ""  # for its kernel, besides those that every guest has
    cpus: int = 1
    memory_mib: int = 1024
    adapters: int = 1
    interrupts: tuple[str, str] = ("msix3", "msix3")  # by guest; or msix2, msix1, msi, intx
    kmemleak: bool = False  # in the client's debug kernel, whose speed it nearly halves
    ethernet: Literal["qemu", "model"] = "qemu"  # whose vmxnet3 is function 0
    taps: bool = False  # QEMU does TSO, LRO and receive checksums only on a tap
    plain_nic: bool = False  # a vmxnet3 with no RDMA function
    spare_adapter: bool = False  # one more, for Machine.hot_add()

    def adapters_of(self, guest: int) -> list[Adapter]:
        return [Adapter(guest, index) for index in range(self.adapters)]

    def spares_of(self, guest: int) -> list[Adapter]:
        return [Adapter(guest, self.adapters, hot_added=True)] if self.spare_adapter else []

    def all_adapters(self) -> list[Adapter]:
        """In the order of their numbers in the model."""
        adapters = [adapter for guest in range(GUESTS) for adapter in self.adapters_of(guest)]
        adapters += [adapter for guest in range(GUESTS) for adapter in self.spares_of(guest)]
        return sorted(adapters, key=lambda adapter: adapter.device)
