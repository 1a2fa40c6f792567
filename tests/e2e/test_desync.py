"""A planted desync: found on its tick, named, reported and repaired."""

import re
import signal
import struct

import pytest
from programs import read_hashes, wait_until


def start_together(pawl, *server_options):
    """A server whose match waits for two clients, so that both see it from the start."""
    return pawl.server("--min-players", 2, "--tick-rate", 120, *server_options)


@pytest.mark.parametrize("game", ["arena", "pile"])
def test_a_flipped_bit_is_reported_and_the_client_ends_on_the_servers_hash(pawl, tmp_path, game):
    server = start_together(pawl, "--game", game, "--record", "replays")
    clients = {}
    for predict in 0, 20:
        options = ["--fault", "flip@300", "--reports", "deep/reports", "--hashes", f"{predict}.txt"]
        clients[predict] = pawl.client(server.address, "--bot", "--predict", predict, *options)
    desyncs = [client.wait_for("desync") for client in clients.values()]
    wait_until(lambda: all(max(read_hashes(tmp_path / f"{n}.txt")) >= 360 for n in clients))
    assert server.stop()["desyncs"] == 2
    end = server.wait_for("match_end")
    recorded = {line["tick"]: line["hash"] for line in pawl.recorded_ticks(end["replay"])}

    assert desyncs[0]["report"] != desyncs[1]["report"]
    for (predict, client), desync in zip(clients.items(), desyncs, strict=True):
        summary = client.finish(1)
        assert (summary["desyncs"], summary["repairs"]) == (1, 1)
        assert (summary["tick"], summary["hash"]) == (end["tick"], end["hash"])
        hashes = read_hashes(tmp_path / f"{predict}.txt")
        assert [tick for tick in hashes if hashes[tick] != recorded[tick]] == [300]

        (field,) = desync["fields"]
        assert desync["tick"] == 300
        line = client.wait_for_log(f"desync at tick 300: {field} is ")
        own, right = (int(bits, 16) for bits in re.findall(r"\(0x(\w+)\)", line))
        assert own ^ right == 1
        assert desync["report"].startswith("deep/reports/")
        report = (tmp_path / desync["report"]).read_bytes()
        assert report.startswith(b"\x89PAWD\r\n\x1a" + struct.pack("<I", 1))
        assert field.encode() in report
        assert bytes.fromhex(hashes[300]) in report and bytes.fromhex(recorded[300]) in report


def test_a_desync_on_the_last_tick_is_repaired_too(pawl, tmp_path):
    server = pawl.server("--ticks", 120)
    client = pawl.client(server.address, "--fault", "flip@120")
    summary = client.finish(1)
    assert summary["hash"] == server.wait_for("match_end")["hash"]
    desync = client.wait_for("desync", tick=120)
    assert len(desync["fields"]) == 1
    assert (tmp_path / desync["report"]).parent == tmp_path / "desync-reports"


def test_a_report_that_cannot_be_written_does_not_stop_the_repair(pawl, tmp_path):
    (tmp_path / "desync-reports").write_text("mine")
    client = pawl.client(pawl.server().address, "--fault", "flip@1", "--ticks", 90)
    assert client.finish(1)["repairs"] == 1
    assert client.wait_for("desync")["report"] is None
    assert "desync-reports" in client.wait_for_log("no report")
    assert (tmp_path / "desync-reports").read_text() == "mine"


def test_a_game_that_never_agrees_joins_and_writes_only_ten_reports(pawl, tmp_path):
    game = pawl.fixture_game("leaky")  # counts its steps outside the state
    server = pawl.server("--game", game)
    pawl.client(server.address, "--game", game, "--predict", 0, "--hashes", "first.txt")
    wait_until(lambda: len(read_hashes(tmp_path / "first.txt")) > 60)
    client = pawl.client(server.address, "--game", game, "--reports", "many")
    client.wait_for("joined")
    assert client.wait_for("desync", count=11)["report"] is None
    client.send_signal(signal.SIGTERM)
    client.finish(1)
    named = {tmp_path / line["report"] for line in client.find("desync")[:10]}
    assert len(named) == 10 and set((tmp_path / "many").iterdir()) == named


@pytest.mark.parametrize("fault", ["flip", "flip@", "flip@0", "flip@-3", "flip@3x", "drop@3"])
def test_a_wrong_fault_is_named(pawl, fault):
    pawl.client(pawl.silent_address(), "--fault", fault).fails(2, "--fault", "flip@TICK", fault)


def test_a_wrong_folder_fails_before_connecting(pawl, tmp_path):
    (tmp_path / "taken").write_text("")
    pawl.client(pawl.silent_address(), "--reports", "taken").fails(2, "taken", "Not a directory")
