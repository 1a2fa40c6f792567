"""The committed replays, which every later build must verify."""

from pathlib import Path

import pytest
from replay_file import BLOB, KEYFRAME, read_blocks, read_ticks

ROOT = Path(__file__).parents[2]
REPLAYS = sorted((ROOT / "tests/replays").glob("v*/*.pawl"))


@pytest.mark.parametrize("path", REPLAYS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_committed_replay_verifies(pawl, path):
    blocks = read_blocks(path.read_bytes())
    last = list(read_ticks(blocks))[-1]
    summary = pawl.replay("verify", path).finish()
    assert (summary["ticks"], summary["hash"]) == (last["tick"], last["hash"])
    assert summary["keyframes"] == sum(block.type == KEYFRAME for block in blocks) > 0
    assert summary["complete"]


def test_every_built_in_game_has_one():
    games = {path.name for path in (ROOT / "common/games").iterdir() if path.is_dir()}
    assert {path.stem.rpartition("-")[0] for path in REPLAYS} == games


def test_they_hold_content_commands_late_joins_and_leaves():
    files = [read_blocks(path.read_bytes()) for path in REPLAYS]
    ticks = [tick for blocks in files for tick in read_ticks(blocks)]
    assert any(block.type == BLOB for blocks in files for block in blocks)
    assert any(tick["commands"] for tick in ticks)
    late = {change["kind"] for tick in ticks if tick["tick"] > 30 for change in tick["roster"]}
    assert {"join", "leave"} <= late
