"""Sends each TCP connection of a Python process to mcprove's recorder, and tells it where that was meant to go."""
import importlib.machinery
import importlib.util
import ipaddress
import os
import socket
import sys

PROXY, DIRECT = map(int, os.environ.get("MCPROVE_PORTS", "0,0").split(","))
addresses: "dict[str, str]" = {}
real_connect, real_getaddrinfo = socket.socket.connect, socket.getaddrinfo


def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0) -> list:
    """Gives a name an address of its own, which looks like a public one."""
    name = host.decode("idna") if isinstance(host, bytes) else host or "localhost"
    try:
        ipaddress.ip_address(name)
    except ValueError:
        if name != "localhost":
            host, family = addresses.setdefault(name, str(ipaddress.ip_address("11.0.0.1") + len(addresses))), socket.AF_INET
    return real_getaddrinfo(host, port, family, type, proto, flags & ~socket.AI_ADDRCONFIG)


def connect(self: socket.socket, address) -> None:
    if self.family not in (socket.AF_INET, socket.AF_INET6) or self.type != socket.SOCK_STREAM or address[1] in (PROXY, DIRECT):
        return real_connect(self, address)
    host = next((name for name, fake in list(addresses.items()) if fake == address[0]), address[0])
    timeout = self.gettimeout()
    self.settimeout(None)
    try:
        real_connect(self, ("127.0.0.1" if self.family == socket.AF_INET else "::ffff:127.0.0.1", DIRECT))
    finally:
        self.settimeout(timeout)
    with socket.socket() as announcement:
        real_connect(announcement, ("127.0.0.1", PROXY))
        destination = f"[{host}]:{address[1]}" if ":" in host else f"{host}:{address[1]}"
        announcement.sendall(f"CONNECT {destination} HTTP/1.1\r\nHost: mcprove\r\nSource-Port: {self.getsockname()[1]}\r\n\r\n".encode())


def connect_ex(self: socket.socket, address) -> int:
    try:
        connect(self, address)
    except OSError as error:
        return error.errno or 1
    return 0


class PlainResolver:
    """Hides aiodns while aiohttp picks its resolver, since that one would not ask getaddrinfo."""

    def find_spec(self, name: str, *_) -> None:
        if name == "aiodns" and "aiohttp.resolver" in sys.modules and not hasattr(sys.modules["aiohttp.resolver"], "DefaultResolver"):
            raise ImportError(name)


if PROXY:
    sys.meta_path.insert(0, PlainResolver())
    socket.socket.connect, socket.socket.connect_ex, socket.getaddrinfo = connect, connect_ex, getaddrinfo

# This module hides any other of its name, so that one is run too.
other = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != os.path.dirname(__file__)])
if other and other.loader:
    other.loader.exec_module(importlib.util.module_from_spec(other))
