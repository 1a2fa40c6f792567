"""What an operator uses on a running server: its HTTP pages and pawl-admin."""

import http.client

from programs import PATIENCE_SECONDS

SOCKET = "admin.sock"  # relative, since a socket's path has a short limit


def operated_server(pawl, *arguments, **options):
    """A server with an admin socket, and with its HTTP port at `http`."""
    server = pawl.server("--http", "127.0.0.1:0", "--admin", SOCKET, *arguments, **options)
    server.http = server.wait_for("listening")["http"]
    return server


def admin(pawl, *arguments):
    return pawl.start("pawl-admin", "--socket", SOCKET, *arguments)


def ask(pawl, *arguments):
    """The events of a command that succeeds."""
    command = admin(pawl, *arguments, "--json")
    command.finish()
    return command.events


def fetch(address, path, method="GET", headers=None):
    connection = http.client.HTTPConnection(address, timeout=PATIENCE_SECONDS)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def metrics(server):
    """Each sample's value, by its name and labels."""
    status, text = fetch(server.http, "/metrics")
    assert status == 200
    samples = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {name: float(value) for name, value in samples}
