"""Does what "smcr ueid add NAME" does, since Debian does not package smc-tools.

Usage: add_smc_eid.py NAME
"""

import os
import socket
import struct
import sys

# From linux/netlink.h, linux/genetlink.h and linux/smc.h.
NETLINK_GENERIC = 16
NLM_F_REQUEST, NLM_F_ACK = 1, 4
NLMSG_ERROR = 2
GENL_ID_CTRL = 16
CTRL_CMD_GETFAMILY = 3
CTRL_ATTR_FAMILY_ID, CTRL_ATTR_FAMILY_NAME = 1, 2
SMC_NETLINK_ADD_UEID = 10
SMC_NLA_EID_TABLE_ENTRY = 1
SMC_MAX_EID_LEN = 32

# struct nlmsghdr and struct genlmsghdr; struct nlattr.
HEADERS = struct.Struct("=IHHII BBxx")
ATTRIBUTE = struct.Struct("=HH")


def padded(length):
    return (length + 3) & ~3


def request(family, command, attribute, text):
    """Sends a command whose one attribute is a string. Returns the first reply."""
    value = text.encode() + b"\0"
    length = ATTRIBUTE.size + len(value)
    body = (ATTRIBUTE.pack(length, attribute) + value).ljust(padded(length), b"\0")
    flags = NLM_F_REQUEST | NLM_F_ACK
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC) as link:
        link.send(HEADERS.pack(HEADERS.size + len(body), family, flags, 0, 0, command, 1) + body)
        reply = link.recv(8192)
    kind, error = struct.unpack_from("=4xH10xi", reply)
    if kind == NLMSG_ERROR and error:
        raise OSError(-error, os.strerror(-error))
    return reply


def family_id(name):
    reply = request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, name)
    offset = HEADERS.size
    while True:
        length, kind = ATTRIBUTE.unpack_from(reply, offset)
        if kind == CTRL_ATTR_FAMILY_ID:
            return struct.unpack_from("=H", reply, offset + ATTRIBUTE.size)[0]
        offset += padded(length)


if __name__ == "__main__":
    eid = sys.argv[1].ljust(SMC_MAX_EID_LEN)
    request(family_id("SMC_GEN_NETLINK"), SMC_NETLINK_ADD_UEID, SMC_NLA_EID_TABLE_ENTRY, eid)
