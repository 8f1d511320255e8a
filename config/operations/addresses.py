"""Where the web server listens, and how others reach it."""

import socket
from argparse import ArgumentParser

from surveys.refusal import Refusal

WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The hosts that mean "listen on every address", each with its loopback address."""
# Containers, virtual machines and tunnels have interfaces that other devices cannot reach.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun")


def add_listening_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="Use 0.0.0.0 to let other devices in. Default: %(default)s."
    )
    parser.add_argument("--port", type=int, default=8000, help="Default: %(default)s.")


def free_address(host: str, port: int) -> str:
    """The IP address of `host`. Granian would silently share a busy port with another server, so try it here first."""
    if not 0 < port < 65536:
        raise Refusal(f"There is no port {port}. Choose one from 1 to 65535 with --port.")
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_server(address, family=family).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0].lower()
        raise Refusal(f"Cannot listen on {host} port {port}: {reason}. Choose another --port or --host.") from None
    return str(address[0])


def names_of(host: str) -> list[str]:
    """What a browser may call a server that listens on `host`. Links use the first."""
    if host not in WILDCARDS:
        return [f"[{host}]" if ":" in host else host]
    import psutil

    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda interface: interface[0].lower().startswith(_VIRTUAL))
    addresses = [entry.address for _, entries in interfaces for entry in entries if entry.family == socket.AF_INET]
    shared = [address for address in addresses if not address.startswith(("127.", "169.254."))]
    name = socket.gethostname()
    return [*shared, "127.0.0.1", name, f"{name}.local"]
