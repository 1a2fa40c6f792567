"""A server's replays after bad links, kills, crashes and full disks, and their pruning."""

import os
import resource
import select
import shutil
import signal
import socket
import time
from datetime import datetime, timedelta, timezone

import pytest
from programs import wait_until

DAY_SECONDS = 86400


def story(pawl, replay, *options):
    player = pawl.replay("player", replay, *options)
    player.finish()
    return player


def without_core_files():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def recorded_ticks(pawl, replay):
    info = pawl.replay("info", replay)
    info.wait()
    return info.events[-1].get("ticks", 0)


def relay(door, server_address, seconds, loses_uplink):
    """Passes datagrams between the server and the one client that knocks at `door`."""
    deadline = time.monotonic() + seconds
    while select.select([door], [], [], max(0, deadline - time.monotonic()))[0]:
        data, sender = door.recvfrom(2048)
        if sender != server_address:
            door.client_address = sender
            if not loses_uplink:
                door.sendto(data, server_address)
        else:
            door.sendto(data, door.client_address)
        if time.monotonic() > deadline:
            return


class Door(socket.socket):
    client_address = None


def test_an_operator_finds_the_dash_that_did_not_fire(pawl, tmp_path):
    began = datetime.now(timezone.utc) - timedelta(seconds=1)
    server = pawl.server("--record", "replays")
    taps = (f"{ms} press dash\n{ms + 5} release dash\n" for ms in range(100, 60000, 200))
    (tmp_path / "taps.txt").write_text("".join(taps))
    host, port = server.address.split(":")
    with Door(socket.AF_INET, socket.SOCK_DGRAM) as door:
        door.bind(("127.0.0.1", 0))
        options = ["--script", "taps.txt", "--link", "rtt=100", "--name", "Ada"]
        client = pawl.client("{}:{}".format(*door.getsockname()), *options)

        def carry(seconds, loses_uplink=False):
            relay(door, (host, int(port)), seconds, loses_uplink)

        def is_recorded_after_an_outage():
            carry(1, loses_uplink=True)
            carry(1.2)
            player = pawl.replay("player", replay, "--name", "Ada")
            return player.wait() == 0 and player.find("expired_press") and player.find("link")

        wait_until(lambda: carry(0.5) or client.find("joined"))
        carry(0.5)
        replay = server.wait_for("match_start")["replay"]
        wait_until(is_recorded_after_an_outage)
        client.send_signal(signal.SIGKILL)
    summary = server.stop()

    player = story(pawl, replay, "--slot", 0)
    expired = player.find("expired_press", buttons=["dash"], name="Ada")
    assert 0 < len(expired) == player.events[-1]["presses_expired"] <= summary["inputs_expired"]
    assert all(line["tick"] - line["meant_for_tick"] >= 30 for line in expired)
    assert all(line["rtt_ms"] > 90 for line in player.find("link"))
    when = datetime.fromisoformat(expired[0]["utc"])
    assert began <= when <= datetime.now(timezone.utc)

    text = pawl.start("pawl-replay", "player", replay, "--name", "Ada", "--at", f"{when:%H:%M}")
    assert text.wait() == 0
    assert any("dash never reached the game" in line for line in text.output)
    other = story(pawl, replay, "--slot", 0, "--at", f"{when + timedelta(hours=1):%H:%M}")
    assert len(other.events) == 1 and "nothing of this player" in other.log[0]


def test_a_desync_and_a_goodbye_are_told_of_their_player_only(pawl):
    server = pawl.server("--record", "replays", "--tick-rate", 120)
    pawl.client(server.address, "--name", "Ada")
    server.wait_for("join", name="Ada")
    client = pawl.client(server.address, "--name", "Bob", "--fault", "flip@240")
    desync = server.wait_for("desync")
    client.close()
    leave = server.wait_for("leave", reason="the client said goodbye")
    server.stop()
    replay = server.wait_for("match_end")["replay"]

    bob = story(pawl, replay, "--name", "Bob")
    assert [line["event"] for line in bob.events if line["event"] != "link"] == [
        "join",
        "desync",
        "leave",
        "summary",
    ]
    assert bob.find("desync", bad_tick=desync["tick"], slot=1)
    assert bob.find("leave", tick=leave["tick"], reason=leave["reason"])
    assert not story(pawl, replay, "--slot", 0).find("desync")
    assert not story(pawl, replay, "--slot", 1, "--from", leave["tick"]).find("join")
    pawl.replay("player", replay, "--name", "Eve").fails(2, "no player", "Eve")
    pawl.replay("player", replay, "--slot", 5).fails(2, "nobody", "slot 5")
    pawl.replay("player", replay).fails(2, "--slot", "--name")
    pawl.replay("player", replay, "--slot", 0, "--at", "24:00").fails(2, "HH:MM")


def test_a_killed_server_leaves_all_but_its_last_two_seconds(pawl):
    """The game hangs, so the match's time stands still however long the writing thread takes."""
    game = ["--game", pawl.fixture_game("fragile")]
    server = pawl.server(*game, "--record", "replays", env={"FAULT": "hang"})
    client = pawl.client(server.address, *game)
    replay = server.wait_for("match_start")["replay"]
    try:
        server.wait_for_log("the game hangs")
        wait_until(lambda: recorded_ticks(pawl, replay) >= 179 - 2 * 60)
    finally:
        server.send_signal(signal.SIGKILL)
        client.send_signal(signal.SIGKILL)
    assert server.wait() == -signal.SIGKILL
    verdict = pawl.replay("verify", replay, *game).finish()
    assert verdict["ticks"] >= 179 - 2 * 60 and not verdict["complete"]


FAULTS = [("overflow", signal.SIGSEGV), ("abort", signal.SIGABRT)] + [
    (str(int(number)), number) for number in (signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
]


@pytest.mark.parametrize(("fault", "number"), FAULTS)
def test_a_crash_leaves_its_record_and_those_of_other_rooms(pawl, tmp_path, fault, number):
    game = ["--game", pawl.fixture_game("fragile")]
    faulty = {"env": {"FAULT": fault}, "preexec_fn": without_core_files}
    server = pawl.server(*game, "--record", "replays", **faulty)
    clients = [pawl.client(server.address, *game, "--room", "calm")]
    calm_tick = server.wait_for("join", room="calm")["tick"]
    (tmp_path / "dash.txt").write_text("100 press dash\n200 release dash\n900 press dash\n")
    clients.append(pawl.client(server.address, *game, "--room", "doomed", "--script", "dash.txt"))
    assert server.wait() == -number, server
    for client in clients:
        client.send_signal(signal.SIGKILL)

    calm, doomed = (server.wait_for("match_start", room=r)["replay"] for r in ("calm", "doomed"))
    assert pawl.replay("verify", calm, *game).finish()["ticks"] > calm_tick
    (press,) = story(pawl, doomed, "--slot", 0).find("press", buttons=["dash"])
    line = f"room doomed: the game crashed at tick {press['tick']} with {number.name}"
    assert line in server.log[-1] and doomed in server.log[-1]
    assert recorded_ticks(pawl, doomed) == press["tick"] - 1
    if fault != "overflow":  # which the sanitizer would catch, and report
        env = {"FAULT": fault, "ASAN_OPTIONS": "handle_sigbus=0:handle_sigfpe=0:handle_abort=0"}
        again = pawl.replay("verify", doomed, *game, "--run-crash", **{**faulty, "env": env})
        assert again.wait() == -number, again


def test_a_full_disk_costs_the_recording_and_not_the_match(pawl):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    options = ["--record", "replays", "--tick-rate", 500, "--ticks", 1500, "--matches", 1]
    server = pawl.server(*options, preexec_fn=limit_files)
    client = pawl.client(server.address)
    summary = server.finish()
    assert (summary["ticks"], summary["recordings_failed"]) == (1500, 1)
    assert client.finish()["hash"] == server.wait_for("match_end")["hash"]
    (error,) = (line for line in server.log if ": error: " in line)
    assert "cannot record" in error and "too large" in error


def test_pruning_takes_only_old_replays_of_ours_that_nobody_writes(pawl, tmp_path):
    writing = pawl.server("--record", "replays", "--tick-rate", 1)
    pawl.client(writing.address)
    live = tmp_path / writing.wait_for("match_start")["replay"]
    wait_until(lambda: live.exists() and live.stat().st_size > 0)
    writing.send_signal(signal.SIGSTOP)

    def place(name, days, content=None):
        path = live.parent / name
        path.write_bytes(content or live.read_bytes().ljust(10240, b"\0"))
        os.utime(path, (time.time() - days * DAY_SECONDS,) * 2)
        return path

    def prune(*limits):
        pawl.server("--record", "replays", *limits).stop()
        return set(live.parent.iterdir())

    ours = [place(f"20010909T014640Z-{days:016x}.pawl", days) for days in (1, 2, 3, 9)]
    link = live.parent / f"20010909T014640Z-{'e' * 16}.pawl"
    link.symlink_to(shutil.copy2(ours[-1], tmp_path / "elsewhere"))
    foreign = place(f"20010909T014640Z-{'f' * 16}.pawl", 20, b"no replay at all")
    kept = {live, link, foreign, place("final.pawl", 20), place("notes.txt", 20)}
    os.utime(live, (0, 0))

    assert prune() == kept | set(ours)
    assert prune("--record-max-age", "5d") == kept | set(ours[:3])
    assert prune("--record-max-size", "25K") == kept | set(ours[:2])
    assert prune("--record-max-size", "1K") == kept
    writing.send_signal(signal.SIGKILL)
    writing.wait()
    assert prune("--record-max-age", "5d") == kept - {live}


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("age", "30", "30d"),
        ("age", "0d", "above 0"),
        ("size", "1X", "20G"),
        ("size", "1G", "folder"),
    ],
)
def test_a_bad_limit_is_refused(pawl, option, value, words):
    arguments = ["--listen", "127.0.0.1:0", f"--record-max-{option}", value]
    pawl.start("pawl-server", *arguments).fails(2, words)
