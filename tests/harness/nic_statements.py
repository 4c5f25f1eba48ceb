"""Reduces a trace of the Ethernet function to statements that do not depend on timing."""

from collections.abc import Iterator
from typing import Any

type Record = dict[str, Any]

# Their values are indices, which the model checks itself.
DOORBELLS = {"txprod", "rxprod", "rxprod2"}
ADDRESSES = {"ddPA", "dsal"}
NOT_ADDRESSES = {0: "0", 2**64 - 1: "all ones"}
# A driver may pass through any combination of these bits.
FLAGS = {"uptFeatures", "rxMode"}
# The upper half of an address, and a random key.
IGNORED = {"dsah", "key"}

OFFLOADS = ["plain", "tunnel", "checksum", "tso"]
SLOT_BYTES = 128
MIN_FRAME_BYTES = 60


def describe(name: str, value: Any) -> Iterator[str]:
    """One statement for each field, and for each member of a list."""
    field = name.rpartition(".")[2]
    if isinstance(value, dict):
        for member, each in value.items():
            yield from describe(f"{name}.{member}".lstrip("."), each)
    elif field in ("coalescing", "rxRingSize"):
        yield f"{name}={value}"
    elif field == "table":
        yield f"{name}={len(value)} entries from {value[:4]}"
    elif isinstance(value, list):
        for each in value:
            yield from describe(name, each)
    elif field in ADDRESSES:
        yield f"{name}={NOT_ADDRESSES.get(value, 'an address')}"
    elif field == "ddLen":
        yield f"{name}={'a length' if value else 0}"
    elif field in FLAGS:
        yield from (f"{name} has {1 << bit:#x}" for bit in range(64) if value >> bit & 1)
    elif field in ("version", "macl", "mach", "vrrs"):
        yield f"{name}={value:#x}"
    elif field not in IGNORED:
        yield f"{name}={value}"


def of_command(record: Record) -> Iterator[str]:
    yield f"{record['name']} leaves it {'active' if record['active'] else 'inactive'}"
    for fact in describe("", record.get("loaded", {})):
        yield f"{record['name']}: {fact}"


def of_packet(record: Record) -> Iterator[str]:
    """Leaves out what TCP's options, and so its losses, can change."""
    kind = OFFLOADS[record["om"]]
    if kind == "tunnel":
        kind += " tso" if record["msscof"] else " checksum"
    yield f"{kind} packet: oco={record['oco']} ti={record['ti']} tci={record['tci']}"
    if kind == "checksum":
        yield f"{kind} packet: hlen={record['hlen']} msscof={record['msscof']}"
    if kind == "tso":
        yield f"{kind} packet: from_slot={record['from_slot']}"
    if record["length"] <= SLOT_BYTES:
        yield f"small packet: from_slot={record['from_slot']} in {record['ndescriptors']}"
    if record["length"] < MIN_FRAME_BYTES:
        yield "a frame is under 60 bytes"


def of_record(record: Record) -> Iterator[str]:
    match record["type"]:
        case "command":
            yield from of_command(record)
        case "tx_packet":
            yield from of_packet(record)
        case "rx_buffer":
            yield "ring {ring} buffer: btype={btype} len={len}".format(**record)
        case "write" if record["name"] not in DOORBELLS | {"cmd"}:
            yield from (f"write {fact}" for fact in describe(record["name"], record["value"]))
        case access:
            yield f"{access} {record['name']}"


def statements(trace: list[Record]) -> set[str]:
    return {statement for record in trace for statement in of_record(record)}
