"""The devices that ESXi might be, as settings of the model. See docs/evidence.md."""

import random
from typing import Any

type Settings = dict[str, Any]

# Section 25 of docs/abi/pvrdma-device.md. The model's own defaults are the report of section 9.
QEMU_7_2: Settings = {
    "version": 17,
    "fw_ver": 14,
    "vendor_id": 0,
    "page_size_cap": 0,
    "max_sge": 4,
    "max_srq_sge": 4,
    "max_mr_size": 128 << 20,
    "max_qp_rd_atom": 0,
    "max_qp_init_rd_atom": 0,
    "atomic_ops": 0,
    "bmme_flags": 0,
    "max_uar": 2 << 20,
    "no_header_type": True,
}

# A device whose objects a test can use up quickly.
SMALL_DEVICE: Settings = {"max_pd": 16, "max_cq": 32, "max_qp": 16, "max_mr": 128}

DEVICES: dict[str, Settings] = {
    "17-bare": {"version": 17, "max_srq": 0, "atomic_ops": 0},
    "18-roce1": {"version": 18, "roce": 1},
    "19-roce2": {"version": 19, "roce": 2},
    "20-roce1": {"version": 20, "roce": 1, "physical_ids": True},
    "qemu-7.2": QEMU_7_2,
}

# Each is the awkward answer to a question of section 24. "lazy_flush" is not among them: with it
# the in-tree pair's rping never ends, so it is not what ESXi does.
ANSWERS: list[Settings] = [
    {"reply_delay_ms": 1},
    {"stray_interrupts": True},
    {"no_cookie": True},
    {"completions": "held"},
    {"completions": "held_past_arm"},
    {"poll_limit": 1},
    {"late_slots": True},
    {"physical_ids": True},
    {"reuse_handles": True},
    {"no_last_wqe": True},
    {"no_header_type": True},
]
ANSWERS_AT_ONCE = 4


def combine(*parts: Settings) -> Settings:
    return {name: value for part in parts for name, value in part.items()}


# Every answer at once, on a device that takes no liberty from the guest. Its replies are prompt,
# since some tests give thousands of commands.
AWKWARD_DEVICE = combine(*ANSWERS, {"reply_delay_ms": 0, "lazy_flush": True, "pedantic": True})


def personalities(seeds: int) -> dict[str, Settings]:
    """By name: the newest device with every answer, and each other with a few for each seed."""
    matrix = {"20-roce2-all": combine({"version": 20, "roce": 2}, *ANSWERS)}
    for seed in range(seeds):
        draw = random.Random(seed)
        for name, device in DEVICES.items():
            matrix[f"{name}-seed{seed}"] = combine(device, *draw.sample(ANSWERS, ANSWERS_AT_ONCE))
    return matrix
