"""pawl-client --replay, against the hashes of the session that recorded the file."""

import pytest
from programs import read_hashes
from replay_file import RECORDS, read_blocks, write_blocks


def run(pawl, *arguments):
    return pawl.start("pawl-client", "--json", "--headless", *arguments)


def test_playing_seeking_and_taking_over_give_the_recorded_hashes(pawl, tmp_path):
    files = ["--record", "a.pawl", "--hashes", "made"]
    run(pawl, "--local", "--bot", "--bots", 2, "--ticks", 700, *files).finish()
    made = read_hashes(tmp_path / "made")
    run(pawl, "--replay", "a.pawl", "--hashes", "seen").finish()
    assert read_hashes(tmp_path / "seen") == made
    part = ["--replay", "a.pawl", "--seek", 650, "--follow", 1, "--ticks", 20]
    assert run(pawl, *part).finish()["hash"] == made[670]
    (tmp_path / "walk").write_text("0 axis move_x 0.3\n")
    taken = run(pawl, *part, "--take-over", "--script", "walk", "--record", "b.pawl").finish()
    assert (taken["slot"], taken["tick"]) == (1, 670)
    assert run(pawl, "--replay", "b.pawl").finish()["hash"] == taken["hash"] != made[670]


def test_a_cut_file_plays_and_a_foreign_one_is_refused(pawl, tmp_path):
    run(pawl, "--local", "--bot", "--ticks", 300, "--record", "a", "--hashes", "made").finish()
    data = (tmp_path / "a").read_bytes()
    (tmp_path / "cut").write_bytes(data[: len(data) * 2 // 3])
    summary = run(pawl, "--replay", "cut").finish()
    assert not summary["complete"]
    assert summary["hash"] == read_hashes(tmp_path / "made")[summary["last_tick"]]
    run(pawl, "--replay", "made").fails(2, "cannot play made")


@pytest.mark.parametrize("seek", [0, 150])
def test_a_hash_that_differs_stops_it_and_names_the_tick(pawl, tmp_path, seek):
    run(pawl, "--local", "--bot", "--ticks", 200, "--record", "a").finish()
    blocks = read_blocks((tmp_path / "a").read_bytes())
    block = [one for one in blocks if one.type == RECORDS][1]
    records = block.values()
    records[9][0] ^= 1
    block.set_values(records)
    (tmp_path / "b").write_bytes(write_blocks(blocks))
    summary = run(pawl, "--replay", "b", "--seek", seek).finish(1)
    assert (summary["tick"], summary["first_bad_tick"]) == (block.tick + 9, block.tick + 10)
