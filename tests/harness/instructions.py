"""What each verb of a ping-pong costs in instructions, as count_verbs steps through it."""

import json
from typing import NamedTuple

from harness.guest import Guest

VERBS = {
    "post_recv": "`ibv_post_recv`",
    "post_send": "`ibv_post_send`, ringing",
    "poll_send": "`ibv_poll_cq`, one send completion",
    "poll_recv": "`ibv_poll_cq`, one receive completion",
    "post_inline": "`ibv_post_send`, 8 bytes inline",
    "wr_send": "`ibv_wr_start` to `ibv_wr_complete`, one send",
}


class Steps(NamedTuple):
    instructions: int
    locked: int


def count_verbs(guest: Guest) -> dict[str, Steps]:
    return {verb: Steps(*counts) for verb, counts in json.loads(guest.run("count_verbs")).items()}
