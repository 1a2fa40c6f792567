"""IPv6, host names and servers that listen on every address, over real loopback sockets."""

import socket
import sys

import pytest


def has_ipv6():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


needs_ipv6 = pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6 loopback")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127.0.0.0/8")


# The system would answer 127.0.0.2 from 127.0.0.1, and a client ignores such a stranger.
@pytest.mark.parametrize(
    ("listen", "hosts"),
    [
        ("localhost", ["localhost", "127.0.0.1"]),
        pytest.param("[::1]", ["[::1]"], marks=needs_ipv6),
        pytest.param("0.0.0.0", ["127.0.0.2", "127.0.0.3", "localhost"], marks=needs_linux),
        pytest.param("[::]", ["127.0.0.2", "[::1]", "localhost"], marks=[needs_ipv6, needs_linux]),
    ],
)
def test_clients_share_a_match_however_they_reach_it(pawl, listen, hosts):
    server = pawl.server(listen=f"{listen}:0")
    port = server.address.rpartition(":")[2]
    clients = [pawl.client(f"{host}:{port}", "--bot", "--delay", "auto") for host in hosts]
    slots = {client.wait_for("joined")["slot"] for client in clients}
    assert len(slots) == len(hosts)
    crowd = pawl.bots(f"{hosts[0]}:{port}", "--count", 2)
    crowd.wait_for("joined", count=2)
    assert server.stop()["desyncs"] == 0
    assert crowd.finish()["failed"] == 0
    assert {client.finish()["hash"] for client in clients} == {server.wait_for("match_end")["hash"]}
