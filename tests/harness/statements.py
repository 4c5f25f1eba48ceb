"""Reduces a device trace to the set of things that the guest said, whenever and however often.

A statement is a subject and one field, as in "user rc create_qp: max_send_sge=1". A field keeps its
value unless it is named here, so a member that is added to the trace is compared at once.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from ipaddress import IPv6Address
from itertools import pairwise
from typing import Any

type Record = dict[str, Any]

KERNEL_CONTEXT = 0
PAGE_SIZE = 4096
FLOW_LABEL_BITS = 20
QP_TYPES = {1: "gsi", 2: "rc", 4: "ud"}
QP_STATES = ["reset", "init", "rtr", "rts", "sqd", "sqe", "err"]
REGION_KINDS = ["pinned", "dma", "fast"]

# Chosen by the device, the peer or chance, and possibly 0. The model checks those that it can.
ARBITRARY = {
    "handle", "ctx_handle", "pd_handle", "send_cq_handle", "recv_cq_handle", "qp_handle",
    "srq_handle", "index", "wr_id", "rq_psn", "sq_psn", "dest_qp_num", "remote_qpn", "rkey",
    "invalidate_rkey", "iova_start",
}
# These depend on where memory happens to lie, or on a port number. Only 0 has a meaning.
ZERO_OR_NOT = {
    "cookie", "pfn64", "uar_pfn64", "start", "addr", "remote_addr", "length", "page_list_len",
    "flow_label",
}
PAGE_ADDRESSES = {"pdir_dma", "pl_pdir_dma", "cmd_slot_dma", "resp_slot_dma"}
GIDS = {"new_gid", "dest_gid", "dgid"}
GID_INDICES = {"sgid_index", "gid_index"}

ADDRESS_REGISTERS = {"dsrlow", "dsrhigh"}
# Every command and interrupt touches these, so their place in the order says nothing.
BUSY_REGISTERS = {"request", "err", "icr"}


@dataclass
class Qp:
    name: str
    state: str = "reset"


def owner(context: int) -> str:
    return "kernel" if context == KERNEL_CONTEXT else "user"


def pages_spanned(region: Record) -> int:
    return len(range(0, region["start"] % PAGE_SIZE + region["length"], PAGE_SIZE))


def register_access(record: Record) -> str:
    access = f"{record['type']} {record['name']}"
    if record["type"] == "read" or record["name"] in ADDRESS_REGISTERS:
        return access
    return f"{access}={record['value']:#x}"


class Listener:
    """Follows one device's objects, to name each by what it is and not by its handle."""

    def __init__(self) -> None:
        self._pd_owners: dict[int, str] = {}
        self._qps: dict[int, Qp] = {}
        self._region_kinds: dict[int, str] = {}
        self._gids: dict[int, str] = {}
        self._rung_queue = ""

    def hear(self, record: Record) -> Iterator[str]:
        match record["type"]:
            case "read" | "write":
                yield register_access(record)
            case "shared_region":
                yield from self._describe("shared_region", record)
            case "command":
                yield from self._command(record)
            case "doorbell":
                yield self._doorbell(record)
            case _:
                yield from self._wqe(record)

    def _command(self, record: Record) -> Iterator[str]:
        fields = {"error": record["error"], **record["request"]}
        if record["name"] == "create_mr" and fields["length"]:
            fields["nchunks"] = f"span{fields['nchunks'] - pages_spanned(fields):+}"
        yield from self._describe(self._subject(record["name"], fields), fields)
        yield from self._describe("any command", {"cookie": record["cookie"]})
        if not record["error"]:
            self._remember(record["name"], record["request"], record["response"])

    def _subject(self, command: str, request: Record) -> str:
        match command:
            case "create_pd" | "create_cq":
                return f"{owner(request['ctx_handle'])} {command}"
            case "create_srq":
                return f"{self._pd_owners[request['pd_handle']]} {command}"
            case "create_mr":
                kind = REGION_KINDS[request["flags"]]
                return f"{self._pd_owners[request['pd_handle']]} {kind} {command}"
            case "create_qp":
                return f"{self._qp_name(request)} {command}"
            case "modify_qp":
                qp = self._qps[request["qp_handle"]]
                return f"{qp.name} {command} from {qp.state}"
            case "query_qp":
                return f"{self._qps[request['qp_handle']].name} {command}"
            case "destroy_qp":
                qp = self._qps[request["handle"]]
                return f"{qp.name} {command} in {qp.state}"
            case _:
                return command

    def _qp_name(self, request: Record) -> str:
        return f"{self._pd_owners[request['pd_handle']]} {QP_TYPES[request['qp_type']]}"

    def _remember(self, command: str, request: Record, response: Record) -> None:
        match command:
            case "create_pd":
                self._pd_owners[response["pd_handle"]] = owner(request["ctx_handle"])
            case "create_mr":
                self._region_kinds[response["lkey"]] = REGION_KINDS[request["flags"]]
            case "create_qp":
                self._qps[response["qp_handle"]] = Qp(self._qp_name(request))
            case "modify_qp" if "qp_state" in request:
                self._qps[request["qp_handle"]].state = QP_STATES[request["qp_state"]]
            case "create_bind":
                self._gids[request["index"]] = self._value("new_gid", request["new_gid"])

    def _doorbell(self, record: Record) -> str:
        if record["name"] not in ("send", "recv"):
            self._rung_queue = owner(record["context"])
            return f"{self._rung_queue} doorbell {record['name']}"
        qp = self._qps[record["handle"]]
        self._rung_queue = qp.name
        return f"{qp.name} doorbell {record['name']} in {qp.state}"

    def _wqe(self, record: Record) -> Iterator[str]:
        subject = f"{self._rung_queue} wqe {record.get('name', 'recv')}"
        yield from self._describe(subject, record)
        for sge in record["sges"]:
            yield from self._describe(f"{subject} sge", sge)

    def _describe(self, subject: str, fields: Record) -> Iterator[str]:
        for path, value in fields.items():
            if path not in ("type", "name", "sges"):
                yield f"{subject}: {path}={self._value(path.split('.')[-1], value)}"

    def _value(self, member: str, value: Any) -> str:
        if member in ARBITRARY:
            return "any"
        if member in ZERO_OR_NOT:
            return "nonzero" if value else "0"
        if member in PAGE_ADDRESSES and value:
            return "unaligned" if value % PAGE_SIZE else "page"
        if member in GIDS:
            return str(IPv6Address(bytes.fromhex(value)))
        if member in GID_INDICES:
            return self._gids.get(value, "unbound")
        match member:
            case "lkey" if value:
                return self._region_kinds.get(value, "unknown")
            case "num_sge" if value > 1:
                return "several"
            case "port_pd":
                return f"port {value >> 24}"
            case "sl_tclass_flowlabel":
                label = self._value("flow_label", value % (1 << FLOW_LABEL_BITS))
                return f"class {value >> FLOW_LABEL_BITS}, label {label}"
            case "attr_mask" | "access_flags" | "qp_access_flags" | "send_flags":
                return f"{value:#x}"
            case _:
                return str(value)


def register_order(trace: list[Record]) -> Iterator[str]:
    """Which access follows which, each at its first occurrence."""
    accesses = dict.fromkeys(
        register_access(record)
        for record in trace
        if record["type"] in ("read", "write") and record["name"] not in BUSY_REGISTERS
    )
    for earlier, later in pairwise(accesses):
        yield f"{earlier}, then {later}"


def statements(traces: Iterable[list[Record]]) -> set[str]:
    """Each trace must start before its device's driver is loaded."""
    said: set[str] = set()
    for trace in traces:
        listener = Listener()
        said.update(register_order(trace), *map(listener.hear, trace))
    return said
