"""Other builds of libibverbs: Debian's, and altered copies that stand for releases to come."""

import struct
from dataclasses import dataclass
from pathlib import Path

from harness.paths import BUILD

UNPACKED = Path("/usr/lib/rig/libibverbs")
# What "make provider-files" lays out.
PROVIDER_FILES = BUILD / "rig/provider-files/usr/lib/pvrdma"
UNKNOWN_ABI = 99


@dataclass(frozen=True)
class Debian:
    """One release's packages, which the set "libibverbs" unpacks."""

    name: str

    def __str__(self) -> str:
        return f"debian-{self.name}"

    @property
    def root(self) -> Path:
        return UNPACKED / self.name

    @property
    def libraries(self) -> Path:
        return self.root / "usr/lib/x86_64-linux-gnu"

    @property
    def library(self) -> Path:
        return (self.libraries / "libibverbs.so.1").resolve(strict=True)

    @property
    def stock_provider(self) -> Path:
        provider, = self.libraries.glob("libibverbs/libvmw_pvrdma-rdmav*.so")
        return provider

    @property
    def abi(self) -> int:
        return abi_of(self.stock_provider)

    def environment(self) -> dict[str, str]:
        """Makes a program use this library, with our provider first and then its stock one."""
        stock = self.stock_provider.with_name("libvmw_pvrdma")
        return {
            "LD_LIBRARY_PATH": f"{self.libraries}:{stock.parent}",
            "RDMAV_DRIVERS": f"{PROVIDER_FILES}/libpvrdma:{stock}",
        }


DEBIAN_11, DEBIAN_12, DEBIAN_13, SID = DEBIANS = [Debian(n) for n in ("11", "12", "13", "sid")]


def abi_of(provider: Path) -> int:
    return int(provider.stem.rpartition("-rdmav")[2])


def gnu_hash(name: bytes) -> int:
    value = 5381
    for byte in name:
        value = (value * 33 + byte) % 2**32
    return value


class SharedObject:
    """A copy of a 64-bit little-endian library, whose dynamic symbols can be altered."""

    _DYNSYM, _GNU_HASH = 11, 0x6FFFFFF6
    _SYMBOL_SIZE, _VALUE_OFFSET = 24, 8

    def __init__(self, path: Path) -> None:
        self._data = bytearray(path.read_bytes())
        start, entry_size, count = struct.unpack_from("<Q10xHH", self._data, 0x28)
        sections = [struct.unpack_from("<4xI16xQQI", self._data, start + index * entry_size)
                    for index in range(count)]
        by_type = {kind: (offset, size, link) for kind, offset, size, link in sections}
        symbols, size, link = by_type[self._DYNSYM]
        self._symbols = range(symbols, symbols + size, self._SYMBOL_SIZE)
        self._strings: int = sections[link][1]
        self._hash_table: int = by_type[self._GNU_HASH][0]

    def _name(self, symbol: int) -> bytes:
        start = self._strings + struct.unpack_from("<I", self._data, symbol)[0]
        return bytes(self._data[start:self._data.index(0, start)])

    def _values(self, name: str) -> list[slice]:
        """One for each version of the symbol."""
        starts = [each + self._VALUE_OFFSET for each in self._symbols
                  if self._name(each) == name.encode()]
        assert starts
        return [slice(start, start + 8) for start in starts]

    def _rehash(self) -> None:
        """Makes the hash table one chain, behind a Bloom filter that lets every name through."""
        first, nwords = struct.unpack_from("<4xII", self._data, self._hash_table)
        chain = [gnu_hash(self._name(symbol)) & ~1 for symbol in self._symbols[first:]]
        chain[-1] |= 1
        struct.pack_into("<I", self._data, self._hash_table, 1)
        struct.pack_into(f"<{8 * nwords}sI{len(chain)}I", self._data, self._hash_table + 16,
                         b"\xff" * 8 * nwords, first, *chain)

    def rename(self, old: str, new: str) -> None:
        """Replaces a string everywhere, in the names of symbols too."""
        assert len(old) == len(new) and old.encode() in self._data
        self._data = self._data.replace(old.encode(), new.encode())
        self._rehash()

    def redirect(self, function: str, to: str) -> None:
        """Makes a function's name stand for another's code."""
        target, = self._values(to)
        for value in self._values(function):
            self._data[value] = self._data[target]

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self._data)


def renumber(library: Path, stock_provider: Path, directory: Path) -> None:
    """Writes libibverbs.so.1 and its stock provider as a release with UNKNOWN_ABI would be."""
    abi = abi_of(stock_provider)
    assert abi >= 57, "older ones have another ibv_cmd_get_context() than the number would promise"
    old, new = f"verbs_register_driver_{abi}", f"verbs_register_driver_{UNKNOWN_ABI}"
    libibverbs = SharedObject(library)
    libibverbs.rename(old, new)
    libibverbs.rename(f"-rdmav{abi}.so", f"-rdmav{UNKNOWN_ABI}.so")
    libibverbs.save(directory / "libibverbs.so.1")
    # A provider exports nothing, so its hash table has no chain to mend.
    provider = stock_provider.read_bytes().replace(old.encode(), new.encode())
    (directory / f"libvmw_pvrdma-rdmav{UNKNOWN_ABI}.so").write_bytes(provider)


def spoil(library: Path, to: Path) -> None:
    """Writes a copy that ours refuses, and that the stock provider still works with."""
    copy = SharedObject(library)
    copy.redirect("ibv_qp_to_qp_ex", to="ibv_get_sysfs_path")
    copy.save(to)
