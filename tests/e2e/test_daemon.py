"""pawl-server under a service manager."""

import json
import signal
import socket

from programs import PATIENCE_SECONDS


def test_it_notifies_limits_its_log_and_drains(pawl, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "n"))
        manager.settimeout(PATIENCE_SECONDS)
        env = {"NOTIFY_SOCKET": str(tmp_path / "n"), "WATCHDOG_USEC": "2000000"}
        env |= {"PAWL_ODD_A": "1", "PAWL_ODD_B": "1", "PAWL_ODD_C": "1"}
        server = pawl.server("--log-format", "json", "--log-rate", "1", env=env)
        server.send_signal(signal.SIGHUP)
        heard = set()
        while not {b"READY=1", b"WATCHDOG=1"} <= heard:
            heard.update(manager.recv(256).split())
        server.stop(signal.SIGUSR1)
    assert sum(json.loads(line).get("suppressed", 0) for line in server.log) == 2
