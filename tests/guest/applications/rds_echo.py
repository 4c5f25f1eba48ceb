"""Echoes RDS datagrams until it is killed. Given a peer, it sends one and checks the echo.

Usage: rds_echo.py SIZE OWN_ADDRESS [PEER_ADDRESS]
"""

import os
import socket
import sys

PORT = 5000


def serve(link, size):
    open("rds.ready", "w").close()
    while True:
        link.sendto(*link.recvfrom(size))


def check_echo(link, size, peer):
    data = os.urandom(size)
    link.sendto(data, (peer, PORT))
    if link.recv(size) != data:
        sys.exit("the echo differs")


if __name__ == "__main__":
    with socket.socket(socket.AF_RDS, socket.SOCK_SEQPACKET) as link:
        link.bind((sys.argv[2], PORT))
        action = check_echo if sys.argv[3:] else serve
        action(link, int(sys.argv[1]), *sys.argv[3:])
