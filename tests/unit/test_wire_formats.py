"""Compares every structure and constant in our wire headers with the tables in docs/abi."""

import csv
import re
import subprocess

import pytest

from harness.paths import CHECKOUT
from harness.sources import code

HEADERS = sorted([*CHECKOUT.glob("drivers/hw/*.h"), *CHECKOUT.glob("include/uapi/pvrdma/*.h")])
HEADERS.remove(CHECKOUT / "include/uapi/pvrdma/ring.h")  # logic, with no format of its own
COUNTER_LIST = CHECKOUT / "include/uapi/pvrdma/counter_list.h"
HEADERS.remove(COUNTER_LIST)


def read_headers():
    """Their text with no comments, and with the list of counters expanded where it is included."""
    counters = re.findall(r"\((\w+),", code(COUNTER_LIST))
    enumerators = "".join(f"\t{name} = {index},\n" for index, name in enumerate(counters))
    inclusion = r"#define PVRDMA_COUNTER\(.*?#undef PVRDMA_COUNTER\n"
    return re.sub(inclusion, enumerators, "".join(map(code, HEADERS)), flags=re.S)


SOURCE = read_headers()

# Constants that the datasheets give in their text, by section.
FROM_TEXT = {
    "PVRDMA_PAGE_SHIFT": 12,  # 1
    "PVRDMA_PAGE_SIZE": 4096,
    "PVRDMA_SRQ_LIMIT": 2,  # 12.11
    "PVRDMA_BIND_MTU": 1024,  # 12.12
    "PVRDMA_BIND_NO_VLAN": 0xFFF,
    "PVRDMA_AV_PORT_SHIFT": 24,  # 15.3
    "PVRDMA_AV_TCLASS_SHIFT": 20,
    "PVRDMA_AV_FLOW_LABEL_MASK": 0xFFFFF,
    "PVRDMA_AV_PATH_BITS_GRH": 0x80,
    "PVRDMA_QKEY_USE_OWN": 1 << 31,
    "PVRDMA_CQE_QP_MASK": 0xFFFF,  # 16
    "PVRDMA_ASYNC_RING_SLOTS": 512,  # 18.1
    "PVRDMA_NOTIFY_RING_SLOTS": 1024,
    "VMXNET3_BAR_PT": 0,
    "VMXNET3_BAR_VD": 1,
    "VMXNET3_REV1": 1,
    "VMXNET3_LINK_STATE": 1,
    "VMXNET3_LINK_SPEED": 0xFFFF0000,
    "VMXNET3_CONF_INTR_TYPE": 0x3,
    "VMXNET3_CONF_INTR_MASK_MODE": 0xC,
    "VMXNET3_TXDATA_DESC_SIZE": 0xFFFF,
    "VMXNET3_QUEUES_CONF_TX": 0xFF,
    "VMXNET3_QUEUES_CONF_RX": 0xFF00,
}

# Our additions to the user ABI. Released programs depend on these values.
EXTENSIONS = {
    "PVRDMA_FEATURE_MR_IOVA": 1,
    "PVRDMA_FEATURE_COUNTERS": 2,
    "PVRDMA_FEATURE_COUNTER_STRIPES": 4,
    "PVRDMA_FEATURE_BACKSTOP": 8,
    "PVRDMA_FEATURE_RECOVERY": 16,
    "PVRDMA_FEATURE_MORE_COUNTERS": 32,
    "PVRDMA_FEATURE_CQ_METHODS": 64,
    "PVRDMA_METHOD_JOIN_CQ": 4096,
    "PVRDMA_METHOD_WAKE_CQ": 4097,
    "PVRDMA_ATTR_CQ": 4096,
    "PVRDMA_ATTR_BASE_CQ": 4097,
    "PVRDMA_ARM_SOLICITED": 1,
    "PVRDMA_ARM_UNSOLICITED": 2,
    "PVRDMA_MMAP_DOORBELLS": 0,
    "PVRDMA_MMAP_COUNTERS": 1,
    "PVRDMA_MMAP_BACKSTOP": 2,
    "PVRDMA_MMAP_MORE_COUNTERS": 256,
    "PVRDMA_MAX_MORE_COUNTER_PAGES": 256,
    "PVRDMA_METHOD_START_BACKSTOP": 4096,
    "PVRDMA_BACKSTOP_SLOTS": 63,
    "PVRDMA_NOTE_HANDLE": 0xFFFFFF,
    "PVRDMA_NOTE_QUEUE_SHIFT": 24,
    "PVRDMA_NOTE_QUEUE": 3 << 24,
    "PVRDMA_NOTE_RINGING": 1 << 26,
    "PVRDMA_NOTE_SERIAL_ONE": 1 << 32,
    "PVRDMA_NOTE_SERIAL": -1 << 32,
    "PVRDMA_NOTE_CLEAR": 0,
    "PVRDMA_NOTE_SQ": 1,
    "PVRDMA_NOTE_RQ": 2,
    "PVRDMA_NOTE_SRQ": 3,
    "PVRDMA_MAX_INLINE_DATA": 1024,
    "PVRDMA_QUEUE_LOST": 0x54534F4C,
    "PVRDMA_COUNTER_STRIPES": 16,
    "PVRDMA_COUNTER_STRIPE_LENGTH": 32,
    "PVRDMA_NUM_COUNTERS": 13,
} | {
    f"PVRDMA_COUNTER_{name}": index
    for index, name in enumerate(
        "TX_MESSAGES TX_BYTES RX_MESSAGES RX_BYTES DOORBELLS FLUSH_ERRORS RETRY_ERRORS "
        "RNR_ERRORS REMOTE_ERRORS LOCAL_ERRORS BAD_CQES READ_MESSAGES READ_BYTES".split()
    )
}

WHOLE = "-"

EXTENSION_LAYOUTS = {
    "pvrdma_queue_header": {
        WHOLE: (0, 28), "rings": (0, 16), "fate": (16, 4), "arm": (20, 4), "earlier_arms": (24, 4),
    },
    "pvrdma_backstop_slot": {WHOLE: (0, 64), "note": (0, 8), "reserved": (8, 56)},
    "pvrdma_backstop_page": {
        WHOLE: (0, 4096),
        "is_ticking": (0, 4),
        "nmisses": (4, 4),
        "reserved": (8, 56),
        "slots": (64, 4032),
    },
}

BIT_FIELD_PREFIXES = {
    "Vmxnet3_TxDesc": "VMXNET3_TXD",
    "Vmxnet3_TxCompDesc": "VMXNET3_TCD",
    "Vmxnet3_RxDesc": "VMXNET3_RXD",
    "Vmxnet3_RxCompDesc": "VMXNET3_RCD",
    "Vmxnet3_RxCompDescExt": "VMXNET3_RCD",
    "Vmxnet3_GOSInfo": "VMXNET3",
}


def table(name):
    with (CHECKOUT / "docs/abi" / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def documented_constants():
    rows = table("pvrdma-constants.tsv") + table("vmxnet3-constants.tsv")
    constants = {row["name"]: int(row["value"], 0) for row in rows}
    for row in table("vmxnet3-layout.tsv"):
        if row["bit"] and row["struct"] in BIT_FIELD_PREFIXES:
            name = row["field"].upper().replace("GOS", "GOS_")
            mask = ((1 << int(row["width"])) - 1) << int(row["bit"])
            constants.setdefault(f"{BIT_FIELD_PREFIXES[row['struct']]}_{name}", mask)

    # Where we have a mask, and the tables have a bit's number or a member.
    constants["VMXNET3_RCD_HDR_INNER"] = 1 << constants["VMXNET3_RCD_HDR_INNER_SHIFT"]
    offset, size = documented_layouts()["Vmxnet3_RxCompDescExt"]["segCnt"]
    constants["VMXNET3_RCD_SEGCNT"] = ((1 << 8 * size) - 1) << 8 * (offset % 4)
    return constants | FROM_TEXT | EXTENSIONS


def documented_layouts():
    """For each structure, its members' offsets and sizes."""
    layouts = {}
    for row in table("pvrdma-layout.tsv") + table("vmxnet3-layout.tsv"):
        place = int(row["offset"]), int(row["size"])
        layout = layouts.setdefault(row["struct"], {})
        layout[WHOLE if row["field"] == "(sizeof)" else row["field"]] = place
        if row.get("bit"):
            layout[f"word{place[0] // 4}"] = place

    # Where we name one thing differently, or lengthen a reply.
    destroys = [layouts[f"pvrdma_cmd_destroy_{kind}"] for kind in "uc pd mr cq qp srq".split()]
    assert all(list(each.values()) == list(destroys[0].values()) for each in destroys)
    layouts["pvrdma_cmd_destroy"] = destroys[0] | {"handle": destroys[0]["ctx_handle"]}
    layouts["pvrdma_cmd_req"]["destroy"] = layouts["pvrdma_cmd_req"]["destroy_uc"]
    layouts["pvrdma_cqe"]["invalidated_rkey"] = layouts["pvrdma_cqe"]["imm_data"]
    layouts["pvrdma_cmd_create_qp_resp_v2"]["pad"] = (44, 4)
    layouts["pvrdma_alloc_ucontext_resp"] |= {WHOLE: (0, 16), "features": (8, 8)}
    layouts["pvrdma_create_qp_resp"] |= {WHOLE: (0, 16), "pd_handle": (8, 4), "reserved": (12, 4)}

    # Up to revision 6, the timestamp rings' settings are part of the padding.
    for name, pad in ("Vmxnet3_TxQueueDesc", "_pad"), ("Vmxnet3_RxQueueDesc", "__pad"):
        offset, size = layouts[name]["tsConf"]
        layouts[name][pad] = offset, size + layouts[name][pad][1]
    return layouts | EXTENSION_LAYOUTS


def members(body):
    """The dotted names of the members in the body of a structure."""
    scopes = [[]]
    for opening, closing, name in re.findall(r"(\{)|(\})?\s*(\w*)(?:\[[^;]*\])?;", body):
        if opening:
            scopes.append([])
        elif closing:
            inner = scopes.pop()
            scopes[-1] += [f"{name}.{each}" for each in inner] if name else inner
        else:
            scopes[-1].append(name)
    return scopes[0]


CONSTANTS = re.findall(r"^#define (\w+) +\S", SOURCE, re.M) + re.findall(
    r"^\t([A-Z]\w+)(?: = |$)", SOURCE, re.M
)
STRUCTURES = {
    name: (f"{keyword} {name}", members(body))
    for keyword, name, body in re.findall(r"^(struct|union) (\w+) \{(.*?)^\}", SOURCE, re.M | re.S)
}


@pytest.fixture(scope="module")
def evaluate(tmp_path_factory):
    """Has the compiler work out a list of C expressions."""
    program = tmp_path_factory.mktemp("wire") / "evaluate"

    def run(expressions):
        lines = [f'#include "{path}"' for path in [*HEADERS, "stddef.h", "stdio.h"]]
        lines += ["int main(void) {"]
        lines += [f'printf("%lld\\n", (long long)({each}));' for each in expressions]
        source = "\n".join([*lines, "}"])
        subprocess.run(["gcc", "-xc", "-o", program, "-"], input=source, text=True, check=True)
        return [int(line) for line in subprocess.check_output(program).split()]

    return run


def test_no_definition_escapes_the_comparison():
    """The patterns above know one way of writing each, and would pass over any other."""
    macros = re.findall(r"#\s*define\s+(\w+)\b[ \t]*\S", SOURCE)
    enums = re.findall(r"\benum\b[\w\s]*\{(.*?)\}", SOURCE, re.S)
    enumerators = re.findall(r"(?:^|,)\s*(\w+)", ",".join(enums))
    assert {*macros, *enumerators} == set(CONSTANTS)
    assert set(re.findall(r"\b(?:struct|union)\s+(\w+)\s*\{", SOURCE)) == set(STRUCTURES)


def test_every_constant(evaluate):
    documented = documented_constants()
    ours = dict(zip(CONSTANTS, evaluate(CONSTANTS), strict=True))
    assert len(ours) > 300
    assert ours == {name: documented.get(name) for name in ours}


def test_every_structure(evaluate):
    places = {}
    for name, (c_type, fields) in STRUCTURES.items():
        places[name, WHOLE] = "0", f"sizeof({c_type})"
        for field in fields:
            size = f"sizeof((({c_type} *)0)->{field})"
            places[name, field] = f"offsetof({c_type}, {field})", size
    values = iter(evaluate([expression for pair in places.values() for expression in pair]))
    ours = dict(zip(places, zip(values, values), strict=True))

    documented = documented_layouts()
    assert len(ours) > 500
    assert ours == {(name, field): documented.get(name, {}).get(field) for name, field in ours}
