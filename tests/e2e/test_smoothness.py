"""What pawl-client draws from frame to frame, and the keys that change it."""

import time
from itertools import pairwise
from pathlib import Path

import pytest
from programs import read_trace, wait_until
from test_client_window import display, xdotool  # noqa: F401 (display is a fixture)

SCRIPT = """\
@3 axis move_x 1
@10 press fire
@11 release fire
@14 press dash
@20 axis move_y -0.5
"""


@pytest.fixture
def window(request):
    """The environment of a client with a window on a private X server."""
    name = request.getfixturevalue("display")
    return {"DISPLAY": name, "SDL_VIDEODRIVER": "x11", "ASAN_OPTIONS": "detect_leaks=0"}


def local(pawl, *arguments, env=None):
    mode = ["--size", "160x90"] if env else ["--headless"]
    return pawl.start("pawl-client", "--local", "--json", *mode, *arguments, env=env)


def is_asleep(status):
    """A process that spins is runnable whenever one looks, however busy the machine is."""
    time.sleep(0.03)
    return "State:\tS" in status.read_text()


def steady_moves(pawl, fps, env=None):
    """(nanoseconds, metres) for each frame of a walk, once it is up to speed."""
    (pawl.work_dir / "walk.txt").write_text("0 axis move_x 1\n")
    options = ["--tick-rate", 30, "--fps", fps, "--ticks", 40, "--trace", "trace"]
    local(pawl, "--script", "walk.txt", *options, env=env).finish()
    frames = [one for one in read_trace(pawl.work_dir / "trace") if 16 <= one["tick"] < 40]
    return [(b["time_ns"] - a["time_ns"], b["x"] - a["x"]) for a, b in pairwise(frames)]


@pytest.mark.parametrize("fps", [120, 144])
def test_a_steady_walk_moves_equally_far_in_every_frame(pawl, fps):
    distances = [distance for _, distance in steady_moves(pawl, fps)]
    assert len(distances) > 0.75 * fps
    assert 0 < max(distances) <= 1.01 * min(distances)


# A busy machine misses frames, so each is held to its own length. Over 250 ms it is clamped.
def test_a_window_draws_the_walk_at_the_same_speed(pawl, window):
    frame_ns, distance = steady_moves(pawl, 144)[0]
    moves = [move for move in steady_moves(pawl, 144, window) if move[0] <= 250_000_000]
    assert moves
    expected = [distance * length_ns / frame_ns for length_ns, _ in moves]
    assert [moved for _, moved in moves] == pytest.approx(expected, rel=0.01)


def test_inputs_by_tick_give_one_hash_with_or_without_a_window(pawl, tmp_path, window):
    (tmp_path / "ticks.txt").write_text(SCRIPT)
    (tmp_path / "late.txt").write_text(SCRIPT.replace("@14", "@15"))

    def final_hash(*arguments, script="ticks.txt", env=None):
        options = ["--script", script, "--bots", 2, "--ticks", 30]
        summary = local(pawl, *options, *arguments, env=env).finish()
        assert summary["tick"] == 30
        return summary["hash"]

    hashes = {final_hash("--fps", fps) for fps in (5, 60, 144, 1000)}
    hashes |= {final_hash("--fps", 15, env=window), final_hash("--show-shapes", env=window)}
    assert len(hashes) == 1
    assert final_hash(script="late.txt") not in hashes


def test_a_tap_within_a_frame_of_substeps_counts_once(pawl, tmp_path):
    (tmp_path / "tap.txt").write_text("31 press fire\n32 release fire\n")
    steps = ["--timestep", "substep", "--frame-ms", 15, "--max-step-ms", 4, "--frames", 20]
    files = ["--script", "tap.txt", "--trace", "trace", "--record", "tap.pawl"]
    summary = local(pawl, *steps, *files).finish()
    frames = [(one["step_ns"], one["overstep"]) for one in read_trace(tmp_path / "trace")]
    assert frames == [([3_750_000] * 4, 0)] * 20
    inputs = pawl.recorded_inputs("tap.pawl")
    assert [name for one in inputs for name in one["pressed"]] == ["fire"]
    verdict = pawl.replay("verify", "tap.pawl").finish()
    assert (verdict["ticks"], verdict["hash"], verdict["complete"]) == (80, summary["hash"], True)


@pytest.mark.parametrize("is_local", [False, True])
def test_the_frame_loop_sleeps(pawl, window, is_local):
    if is_local:
        client = local(pawl, "--fps", 5, env=window)
    else:
        client = pawl.client(pawl.server().address, "--fps", 5)
    client.wait_for("joined")
    status = Path(f"/proc/{client.pid}/status")
    wait_until(lambda: all(is_asleep(status) for _ in range(5)))
    client.stop()


def test_keys_step_pause_and_change_the_speed(pawl, tmp_path, window):
    trace = tmp_path / "trace"
    client = local(pawl, "--speed", 0, "--fps", 20, "--trace", trace, env=window)
    wait_until(lambda: read_trace(trace))
    name = window["DISPLAY"]
    found = xdotool(name, "search", "--sync", "--onlyvisible", "--name", "^Pawl$")
    xdotool(name, "windowfocus", "--sync", found)

    xdotool(name, "key", "F6", "F6")
    wait_until(lambda: read_trace(trace)[-1]["tick"] > 1)
    wait_until(lambda: not any(one["step_ns"] for one in read_trace(trace)[-4:]))
    assert read_trace(trace)[-1]["tick"] == 2

    def runs_at(ticks_per_second):
        a, b = read_trace(trace)[-2:]
        ticks = b["tick"] + b["overstep"] - a["tick"] - a["overstep"]
        return ticks == pytest.approx(ticks_per_second * (b["time_ns"] - a["time_ns"]) / 1e9, 0.01)

    for keys, rate in (["F5"], 60), (["F8"], 120), (["F7", "F7"], 30), (["F5"], 0):
        xdotool(name, "key", *keys)
        wait_until(lambda rate=rate: runs_at(rate))
    client.stop()


@pytest.mark.parametrize("option", ["--show-help", "--show-net", "--show-shapes"])
def test_an_overlay_changes_the_picture_and_not_the_world(pawl, tmp_path, option):
    common = ["--ticks", 3, "--size", "320x180", "--screenshot"]
    assert local(pawl, *common, "a.png").finish() == local(pawl, *common, "b.png", option).finish()
    assert (tmp_path / "a.png").read_bytes() != (tmp_path / "b.png").read_bytes()


def test_the_results_are_in_a_screenshot_only_of_a_match_that_ended(pawl, tmp_path):
    def picture(*arguments):
        match = ["--bot", "--bots", 3, "--set", "rounds=1", "--set", "kills=1"]
        local(pawl, *match, "--size", "320x180", "--screenshot", "a.png", *arguments).finish()
        return (tmp_path / "a.png").read_bytes()

    assert picture("--frames", 1) == picture("--frames", 1, "--show-results")
    assert picture("--fps", 4) != picture("--fps", 4, "--show-results")
