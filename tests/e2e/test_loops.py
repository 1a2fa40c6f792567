"""The game loops through the programs: its levels and their scripts."""

from pathlib import Path

import pytest

LEVELS = Path(__file__).resolve().parents[2] / "common/games/loops/levels"
NAMES = ["door", "reload", "lift"]


def play(pawl, name, script, *arguments):
    level = ["--game", "loops", "--content", LEVELS / f"{name}.level", "--script", script]
    options = ["--local", "--headless", "--json", "--ticks", 1000, "--fps", 10]
    client = pawl.start("pawl-client", *options, *level, *arguments)
    client.finish()
    return client.wait_for("match_end")


@pytest.mark.parametrize("name", NAMES)
def test_each_script_solves_its_level_and_its_replay_verifies(pawl, name):
    end = play(pawl, name, LEVELS / f"{name}.script", "--record", "solved.pawl")
    assert (end["reason"], end["text"]) == ("finished", "solved in loop 2")
    assert [(one["place"], one["score"]) for one in end["results"]] == [(1, 2)]
    assert pawl.replay("verify", "solved.pawl").finish()["hash"] == end["hash"]
    if name == "reload":
        pawl.replay("synctest", "solved.pawl").finish()


@pytest.mark.parametrize("name", NAMES)
def test_each_script_fails_without_its_clone(pawl, name):
    end = play(pawl, name, LEVELS / f"{name}.script", "--set", "clones=0")
    assert (end["reason"], end["tick"]) == ("ticks", 1000)


def test_substeps_and_a_bad_level_are_refused(pawl, tmp_path):
    options = ["--local", "--headless", "--game", "loops", "--ticks", 1]
    pawl.start("pawl-client", *options, "--timestep", "substep").fails(2, "fixed")
    (tmp_path / "bad.level").write_text("room 9 9\nplate 1 0 0\n")
    pawl.start("pawl-client", *options, "--content", "bad.level").fails(2, "bad.level:2", "channel")
