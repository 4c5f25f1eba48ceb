"""What the provider declares and learns of libibverbs's private ABI, against the real headers."""

import re
import subprocess
import sys

import pytest

from harness.libibverbs import DEBIAN_13, DEBIANS, SID
from harness.paths import BUILD, CHECKOUT

pytestmark = pytest.mark.packages("libibverbs")

COMPAT = CHECKOUT / "providers/pvrdma/compat"
TYPES = (COMPAT / "private_types.h").read_text()
OPS = re.findall(r"\(\*(\w+)\)\(", (COMPAT / "ops.h").read_text())
REQUESTS = re.findall(r"^PVRDMA_DECLARE_REQUEST\((\w+)\);", TYPES, re.MULTILINE)
CONSTANTS = re.findall(r"^\t([A-Z_]+) = ", TYPES, re.MULTILINE)

DEVICE_OPS = ["match_device", "alloc_context", "import_context", "alloc_device", "uninit_device"]
FIELDS = {
    "verbs_match_ent": ["driver_data", "u.driver_id", "vendor", "device", "kind"],
    "verbs_device": ["device", "ops", "refcount", "entry", "sysfs"],
    "verbs_device_ops": ["name", "match_min_abi_version", "match_max_abi_version", "match_table",
                         "static_providers", *DEVICE_OPS],
    "verbs_mr": ["ibv_mr", "mr_type", "access"],
    "verbs_cq": ["cq", "cq_ex"],
    "verbs_qp": ["qp", "qp_ex"],
}

# What rdma-core's own build would have found out.
CONFIG = """
#define HAVE_BUILTIN_TYPES_COMPATIBLE_P 1
#define HAVE_STATEMENT_EXPR 1
#define HAVE_TYPEOF 1
#define SIZEOF_LONG __SIZEOF_LONG__
"""


class Headers:
    """Compiles small programs against one release's public headers, or its private ones too."""

    def __init__(self, release, directory):
        self.release = release
        self.directory = directory

    def lay_out_private(self):
        source, include = self.release.root / "source", self.directory
        for name in "ccan", "util", "kernel-headers/rdma":
            (include / name.rpartition("/")[2]).symlink_to(source / name)
        (include / "infiniband").mkdir()
        for header in [*source.glob("libibverbs/*.h"), include / "rdma/ib_user_ioctl_verbs.h"]:
            (include / "infiniband" / header.name).symlink_to(header)
        (include / "kernel-abi").mkdir()
        subprocess.run([sys.executable, source / "buildlib/make_abi_structs.py",
                        include / "rdma/ib_user_verbs.h", include / "kernel-abi/ib_user_verbs.h"],
                       check=True)
        config = f"{CONFIG}#define IBVERBS_PABI_VERSION {self.release.abi}\n"
        (include / "config.h").write_text(config)

    def evaluate(self, preamble, expressions):
        prints = "".join(f'printf("%ld\\n", (long)({each}));\n' for each in expressions)
        program = f"{preamble}\n#include <stdio.h>\nint main(void) {{\n{prints}}}"
        binary = self.directory / "program"
        subprocess.run(["cc", "-D_GNU_SOURCE", f"-I{self.directory}", f"-iquote{COMPAT}",
                        f"-I{self.release.root}/usr/include", "-o", binary, "-xc", "-"],
                       input=program, text=True, check=True)
        values = map(int, subprocess.check_output(binary).split())
        return dict(zip(expressions, values, strict=True))

    def real(self, expressions, preamble=""):
        return self.evaluate(f"#include <infiniband/driver.h>\n{preamble}", expressions)

    def ours(self, expressions):
        return self.evaluate('#include "private_types.h"', expressions)


@pytest.fixture(scope="module", params=[DEBIAN_13, SID], ids=str)
def headers(request, tmp_path_factory):
    headers = Headers(request.param, tmp_path_factory.mktemp("include"))
    headers.lay_out_private()
    return headers


def learnt_from(release):
    output = subprocess.check_output(["setarch", "--addr-no-randomize", BUILD / "rig/print-layout"],
                                     env={"LD_LIBRARY_PATH": release.libraries})
    return [int(line) for line in output.split()]


def test_fields_and_constants(headers):
    expressions = [
        *CONSTANTS,
        "sizeof(struct verbs_match_ent)",
        *[f"sizeof(struct ibv_{name})" for name in REQUESTS],
        *[f"offsetof(struct {name}, {field})" for name in FIELDS for field in FIELDS[name]],
        *[f"sizeof(((struct {name} *)0)->{field})" for name in FIELDS for field in FIELDS[name]],
    ]
    assert CONSTANTS and REQUESTS
    assert headers.ours(expressions) == headers.real(expressions)


def test_our_structs_have_room_for_the_real_ones(headers):
    sizes = [f"sizeof(struct {name})" for name in FIELDS]
    ours, real = headers.ours(sizes), headers.real(sizes)
    assert not [size for size in sizes if ours[size] < real[size]]


def test_signatures(headers):
    # The compiler refuses each of our prototypes that differs from the real one.
    device_ops = re.search(r"^struct verbs_device_ops (\{.*?^\};)", TYPES, re.MULTILINE | re.DOTALL)
    preamble = f"""
        #define PVRDMA_COMPAT_PRIVATE_TYPES_H
        #include "private_calls.h"
        #include "ops.h"
        struct our_device_ops {device_ops[1]}
        #define SAME(a, b) __builtin_types_compatible_p(typeof(a), typeof(b))
        #define SAME_MEMBER(a, b, member) SAME(((struct a *)0)->member, ((struct b *)0)->member)
    """
    sameness = headers.real([
        *[f"SAME_MEMBER(pvrdma_ops, verbs_context_ops, {op})" for op in OPS],
        *[f"SAME_MEMBER(our_device_ops, verbs_device_ops, {op})" for op in DEVICE_OPS],
        "SAME(ibv_cmd_reg_dmabuf_mr, pvrdma_reg_dmabuf)",
        "IBVERBS_PABI_VERSION < PVRDMA_ABI_WITH_FD_ARRAY ?"
        " SAME(ibv_cmd_get_context, pvrdma_old_get_context) :"
        " SAME(ibv_cmd_get_context, pvrdma_new_get_context)",
    ], preamble)
    assert not [expression for expression, is_same in sameness.items() if not is_same]


def test_what_is_learnt(headers):
    real = headers.real([
        "offsetof(struct verbs_context, context)",
        "offsetof(struct verbs_qp, comp_mask)",
        *[f"offsetof(struct verbs_context_ops, {op})" for op in OPS],
    ])
    assert dict(zip(real, learnt_from(headers.release), strict=True)) == real


@pytest.mark.parametrize("release", DEBIANS, ids=str)
def test_what_is_learnt_of_the_public_structs(release, tmp_path):
    """All that can be had of Debian 11 and 12 without their source. Their ops are sorted too."""
    front, mask, *slots = learnt_from(release)
    public = Headers(release, tmp_path).ours(["offsetof(struct verbs_context, context)",
                                              "sizeof(struct ibv_qp_ex)"])
    assert [front, mask] == list(public.values())

    found = {op: slot for op, slot in zip(OPS, slots, strict=True) if slot >= 0}
    assert sorted(found, key=found.get) == sorted(found)
    assert set(OPS) - set(found) == ({"reg_dmabuf_mr"} if release.abi == 33 else set())
