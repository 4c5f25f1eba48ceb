"""A minimal driver for the model's Ethernet function, on the host, which a test can spoil.

It plays QEMU's part in vfio-user too. Offsets are those of docs/abi/vmxnet3-device.md.
"""

import mmap
import os
import socket
import struct
from pathlib import Path

from harness.wait import PATIENCE

DMA_MAP, SET_IRQS, REGION_READ, REGION_WRITE = 2, 8, 9, 10
DOORBELLS, CONTROL, CONFIG_SPACE = 0, 1, 7
MSIX, TRIGGER_EVENTFD = 2, 0x24
PCI_COMMAND, MEMORY_AND_MASTER = 4, 6
MSIX_FLAGS, MSIX_ENABLE = 0xB2, 0x8000

IMR, TXPROD, RXPROD, RXPROD2 = 0, 0x600, 0x800, 0xA00
VRRS, UVRS, DSAL, DSAH, CMD, MACL, MACH, ICR, ECR = range(0, 0x48, 8)
ACTIVATE, QUIESCE, RESET, UPDATE_RX_MODE, _, UPDATE_VLAN_FILTERS = range(0xCAFE0000, 0xCAFE0006)
SET_COALESCE, SET_RSS_FIELDS, GET_STATS = 0xCAFE000E, 0xCAFE0010, 0xF00D0001
GET_MAX_QUEUES_CONF = 0xF00D000F

RAM_BYTES = 16 << 20
AREA, RSS_BLOCK, QUEUE_TABLE, HEAP = 0x1000, 0x2000, 0x4000, 0x10000
INTR_CTRL, EXTENDED_INTERRUPTS, RX_MODE = AREA + 108, AREA + 720, AREA + 120
RING_SIZE, SLOT_BYTES, BUFFER_BYTES = 32, 128, 2048
TX_GEN, RX_GEN, BODY = 1 << 14, 1 << 31, 1 << 14
EOP_AND_CQ = 3 << 12
PROMISCUOUS = 0x10

# That of the published test vectors for RSS.
RSS_KEY = bytes.fromhex(
    "6d5a56da255b0ec24167253d43a38fb0d0ca2bcbae7b30b477cb2da38030f20c6a42b73bbeac01fa"
)


class BareDriver:
    """Uses one interrupt index, the first TX queue, and no ring beyond its first lap."""

    def __init__(self, path: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(PATIENCE)
        self._socket.connect(str(path))
        self._ram_fd = os.memfd_create("ram")
        os.ftruncate(self._ram_fd, RAM_BYTES)
        self.ram = mmap.mmap(self._ram_fd, RAM_BYTES)
        self._interrupt = os.eventfd(0, os.EFD_NONBLOCK)
        self._free = HEAP
        self._queues = 0
        self.next_tx = 0
        self._request(DMA_MAP, struct.pack("<IIQQQ", 32, 3, 0, 0, RAM_BYTES), self._ram_fd)
        self._request(SET_IRQS, struct.pack("<5I", 20, TRIGGER_EVENTFD, MSIX, 0, 1),
                      self._interrupt)
        self.write(CONFIG_SPACE, PCI_COMMAND, MEMORY_AND_MASTER, "H")
        self.write(CONFIG_SPACE, MSIX_FLAGS, MSIX_ENABLE, "H")

    def close(self) -> None:
        self._socket.close()
        self.ram.close()
        os.close(self._ram_fd)
        os.close(self._interrupt)

    def _request(self, kind: int, payload: bytes, *fds: int) -> bytes:
        header = struct.Struct("<HHIII")
        message = header.pack(0, kind, header.size + len(payload), 0, 0) + payload
        socket.send_fds(self._socket, [message], fds)
        _, _, size, _, error = header.unpack(self._socket.recv(header.size, socket.MSG_WAITALL))
        assert not error, os.strerror(error)
        left = size - header.size
        return self._socket.recv(left, socket.MSG_WAITALL) if left else b""

    def read(self, region: int, offset: int) -> int:
        reply = self._request(REGION_READ, struct.pack("<QII", offset, region, 4))
        return int.from_bytes(reply[-4:], "little")

    def write(self, region: int, offset: int, value: int, width: str = "I") -> None:
        size = struct.calcsize(width)
        self._request(REGION_WRITE, struct.pack(f"<QII{width}", offset, region, size, value))

    def command(self, code: int) -> int:
        self.write(CONTROL, CMD, code)
        return self.read(CONTROL, CMD)

    def put(self, address: int, layout: str, *values: int | bytes) -> None:
        struct.pack_into(f"<{layout}", self.ram, address, *values)

    def get(self, address: int, width: str = "I") -> int:
        return int(struct.unpack_from(f"<{width}", self.ram, address)[0])

    def was_interrupted(self) -> bool:
        try:
            return bool(os.eventfd_read(self._interrupt))
        except BlockingIOError:
            return False

    def _allocate(self, size: int) -> int:
        address = self._free
        self._free += size + -size % 512
        return address

    def rx_queue(self, number: int = 0) -> int:
        return QUEUE_TABLE + 256 * (self._queues + number)

    def _prepare_tx_queue(self, queue: int) -> None:
        rings = [self._allocate(RING_SIZE * size) for size in (16, SLOT_BYTES, 16)]
        self.put(queue + 16, "3Q", *rings)
        self.put(queue + 56, "3I4xBxH", RING_SIZE, RING_SIZE, RING_SIZE, 0, SLOT_BYTES)

    def _prepare_rx_queue(self, queue: int) -> None:
        rings = [self._allocate(16 * size) for size in (RING_SIZE, RING_SIZE, 2 * RING_SIZE)]
        self.put(queue + 16, "3Q", *rings)
        self.put(queue + 56, "3I", RING_SIZE, RING_SIZE, 2 * RING_SIZE)
        for ring, kind in zip(rings, (0, BODY)):
            for index in range(RING_SIZE - 1):
                buffer = self._allocate(BUFFER_BYTES)
                self.put(ring + 16 * index, "QI", buffer, BUFFER_BYTES | kind | RX_GEN)

    def prepare(self, revision: int = 6, queues: int = 1, features: int = 1) -> None:
        """Does everything that comes before ACTIVATE_DEV."""
        self._queues = queues
        self.read(CONTROL, VRRS)
        self.write(CONTROL, VRRS, 1 << revision - 1)
        self.write(CONTROL, UVRS, 1)
        if revision >= 6:
            self.command(GET_MAX_QUEUES_CONF)
        self.put(AREA, "I4x4I", 0xBABEFEE1, 1, 6, 1, 1)
        self.put(AREA + 24, "Q8xQ4xIIHBB", features | (2 if queues > 1 else 0), QUEUE_TABLE,
                 512 * queues, 1500, 18, queues, queues)
        self.put(EXTENDED_INTERRUPTS if queues > 8 else AREA + 80, "BB", 1, 1)
        self.put(self._gate, "I", 1)
        self.put(AREA + 648, "IIQ", 1, 176, RSS_BLOCK)
        table = bytes(index % queues for index in range(128))
        self.put(RSS_BLOCK, "4H40s128s", 0xF, 1, 40, 128, RSS_KEY, table)
        for number in range(queues):
            self._prepare_tx_queue(QUEUE_TABLE + 256 * number)
            self._prepare_rx_queue(self.rx_queue(number))
        self.write(CONTROL, DSAL, AREA)
        self.write(CONTROL, DSAH, 0)

    @property
    def _gate(self) -> int:
        return EXTENDED_INTERRUPTS + 4 if self._queues > 8 else INTR_CTRL

    def start(self, revision: int = 6, queues: int = 1, features: int = 1) -> None:
        """Leaves it receiving everything, with its interrupt unmasked."""
        self.prepare(revision, queues, features)
        assert self.command(ACTIVATE) == 0
        for number in range(queues):
            self.write(DOORBELLS, RXPROD + 8 * number, RING_SIZE - 1)
            self.write(DOORBELLS, RXPROD2 + 8 * number, RING_SIZE - 1)
        self.put(RX_MODE, "I", PROMISCUOUS)
        self.command(UPDATE_RX_MODE)
        self.put(self._gate, "I", 0)
        self.write(DOORBELLS, IMR, 0)

    def entry(self, queue: int, ring: int, index: int = 0) -> int:
        """An address in a queue's first, second or third ring. The third has the completions."""
        return self.get(queue + 16 + 8 * ring, "Q") + 16 * index

    def post(self, *pieces: bytes, om: int = 0, hlen: int = 0, msscof: int = 0) -> None:
        """Makes a packet valid, and rings no doorbell."""
        for number, piece in enumerate(pieces, start=1):
            buffer = self._allocate(len(piece))
            self.ram[buffer:buffer + len(piece)] = piece
            word2, word3 = (msscof << 18, hlen | om << 10) if number == 1 else (0, 0)
            word3 |= EOP_AND_CQ if number == len(pieces) else 0
            self.put(self.entry(QUEUE_TABLE, 0, self.next_tx), "QII",
                     buffer, len(piece) | TX_GEN | word2, word3)
            self.next_tx += 1

    def ring(self) -> None:
        self.write(DOORBELLS, TXPROD, self.next_tx)

    def send(self, *pieces: bytes, om: int = 0, hlen: int = 0, msscof: int = 0) -> None:
        self.post(*pieces, om=om, hlen=hlen, msscof=msscof)
        self.ring()

    def completions(self, queue: int) -> list[tuple[int, ...]]:
        """The four words of each so far."""
        entries = [self.entry(queue, 2, index) for index in range(self.get(queue + 64))]
        words = [struct.unpack_from("<4I", self.ram, entry) for entry in entries]
        return [each for each in words if each[3] & RX_GEN]
