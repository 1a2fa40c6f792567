"""pawl-replay on good and bad files, checked against a decoder that follows the manual."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
import xxhash
import zstandard
from replay_file import (
    BLOB,
    END,
    INDEX,
    KEYFRAME,
    MARKER,
    RECORDS,
    SIGNATURE,
    Block,
    block_head,
    read_blocks,
    read_ticks,
    write_blocks,
)

BIN_DIR = Path(os.environ.get("PAWL_BIN_DIR", Path(__file__).parents[2] / "build/debug/bin"))
FIXTURES = BIN_DIR.parent / "tests/replay"
TALLY = ["--game", FIXTURES / "replay_tally.so"]
RACE = ["--game", FIXTURES / "replay_race.so"]
TICKS = 123  # at 5 Hz: a block every 5 ticks, and a keyframe at 75


def record(start_tick=0, end=TICKS):
    command = [FIXTURES / "record_tally", str(start_tick), str(end)]
    return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout


def find(blocks, kind, tick):
    return next(block for block in blocks if (block.type, block.tick) == (kind, tick))


@pytest.fixture
def blocks():
    return read_blocks(record())


@pytest.fixture
def tool(tmp_path):
    """Runs a command on a file's bytes or blocks. With --json, adds `events` and `summary`."""

    def run(command, data, *options, as_json=True, warnings=0):
        path = tmp_path / "match.pawl"
        options = (*options, "--pause", "0") if command == "synctest" else options
        path.write_bytes(data if isinstance(data, bytes) else write_blocks(data))
        arguments = [BIN_DIR / "pawl-replay", command, path, *options, *["--json"] * as_json]
        result = subprocess.run(arguments, capture_output=True, encoding="utf-8", timeout=60)
        assert len(result.stderr.splitlines()) == (result.returncode != 0) + warnings, result.stderr
        if as_json:
            *result.events, result.summary = map(json.loads, result.stdout.splitlines())
            assert result.summary["event"] == "summary"
            assert (result.summary["error"] is None) == (result.returncode == 0)
        return result

    return run


def has(summary, **expected):
    return {key: summary[key] for key in expected} == expected


@pytest.mark.parametrize("start_tick", [0, 37])
def test_dump_agrees_with_the_manual(tool, start_tick):
    data = record(start_tick)
    events = tool("dump", data).events
    assert [event["tick"] for event in events] == list(range(start_tick + 1, TICKS + 1))
    assert events == list(read_ticks(read_blocks(data)))
    assert events == list(read_ticks(read_blocks(record())))[start_tick:]


def test_a_keyframe_is_the_snapshot_that_its_tick_hashes(blocks):
    hashes = {tick["tick"]: tick["hash"] for tick in read_ticks(blocks)}
    assert xxhash.xxh3_64_hexdigest(find(blocks, KEYFRAME, 75).content) == hashes[75]
    assert f"{find(blocks, MARKER, 75).values()[0][0]:016x}" == hashes[75]
    index = blocks[-2]
    assert index.type == INDEX
    assert index.content[:8] == (75).to_bytes(8, "little")
    assert index.content[16:] == (1).to_bytes(4, "little")


def test_dump_takes_a_range(tool, blocks):
    ticks = list(read_ticks(blocks))
    assert tool("dump", blocks, "--from", "49", "--to", "52").events == ticks[48:52]
    assert tool("dump", blocks, "--tick", str(TICKS)).events == ticks[-1:]
    beyond = tool("dump", blocks, "--from", str(TICKS + 1))
    assert beyond.returncode == 2 and f"up to tick {TICKS}" in beyond.stderr


def test_info_counts_the_players_and_their_presses(tool, blocks):
    ticks = list(read_ticks(blocks))
    joins = [
        (change["name"], change["id"], tick["tick"])
        for tick in ticks
        for change in tick["roster"]
        if change["kind"] == "join"
    ]
    result = tool("info", blocks)
    assert has(result.summary, game="tally", tick_rate=5, ticks=TICKS, players=len(joins))
    assert has(result.summary, complete=True, reason="ticks", settings={"ballast": 1}, seed=42)
    assert sorted((p["name"], p["id"], p["join_tick"]) for p in result.events) == sorted(joins)
    presses = sum(len(each["pressed"]) for tick in ticks for each in tick["inputs"])
    assert sum(player["presses"] for player in result.events) == presses > 0


def test_the_output_for_people_has_the_same_facts(tool, blocks):
    ticks = list(read_ticks(blocks))
    last_hash = ticks[-1]["hash"]
    assert "tally, version 1" in tool("info", blocks, as_json=False).stdout
    assert last_hash in tool("verify", blocks, *TALLY, as_json=False).stdout
    dump = tool("dump", blocks, as_json=False).stdout
    assert f"tick {TICKS} {last_hash}" in dump
    assert dump.count("pressed=") == sum(bool(i["pressed"]) for t in ticks for i in t["inputs"])


@pytest.mark.parametrize("command", ["verify", "synctest"])
@pytest.mark.parametrize("start_tick", [0, 37])
def test_a_good_replay_passes(tool, blocks, command, start_tick):
    result = tool(command, record(start_tick), *TALLY)
    last_hash = list(read_ticks(blocks))[-1]["hash"]
    assert has(result.summary, ticks=TICKS, hash=last_hash, complete=True, first_bad_tick=None)


@pytest.mark.parametrize("mask_and_values", [[2, 12345], [1, 0, 1], [256, 1]])
def test_verify_names_the_tick_of_one_changed_input(tool, blocks, mask_and_values):
    slot = list(read_ticks(blocks))[72]["inputs"][0]["slot"]
    block = find(blocks, RECORDS, 70)
    records = block.values()
    records[2][1:2] = [[slot, *mask_and_values]]
    block.set_values(records)
    result = tool("verify", blocks, *TALLY)
    assert result.returncode == 1 and "tick 73" in result.stderr
    assert has(result.summary, first_bad_tick=73, ticks=72, complete=True)


def test_verify_trusts_no_keyframe(tool, blocks):
    keyframe = find(blocks, KEYFRAME, 75)
    keyframe.content = keyframe.content[:-1] + bytes([keyframe.content[-1] ^ 1])
    result = tool("verify", blocks, *TALLY)
    assert result.returncode == 1 and "keyframe" in result.stderr
    assert result.summary["first_bad_tick"] == 75


def change_header(blocks, index, value):
    content = blocks[0].values()
    content[0][0][index] = value
    blocks[0].set_values(content)


def test_verify_compares_the_initial_state(tool, blocks):
    change_header(blocks, 8, 43)
    assert tool("verify", blocks, *TALLY).summary["first_bad_tick"] == 0


def test_synctest_names_the_field_that_a_static_counter_changes(tool, blocks):
    result = tool("synctest", blocks, "--game", FIXTURES / "replay_leaky.so")
    assert result.returncode == 1 and result.summary["first_bad_tick"] == 20
    assert [field["path"] for field in result.summary["fields"]] == ["tally.elapsed_ns"]


@pytest.mark.parametrize("command", ["info", "verify", "dump", "synctest"])
def test_a_cut_file_is_read_and_called_incomplete(tool, blocks, command):
    data = write_blocks(blocks[:5])[:-1]
    assert has(tool(command, data, *TALLY).summary, ticks=15, complete=False, error=None)
    assert "incomplete" in tool(command, data, *TALLY, as_json=False).stdout


def test_optional_blocks_and_new_fields_are_skipped(tool, blocks):
    blocks[0].set_values([[*blocks[0].values()[0], {"new": 1}]])
    blocks.insert(3, Block(200, 9999, b"notes", encoding=7))
    assert has(tool("verify", blocks, *TALLY).summary, ticks=TICKS, complete=True)


def bomb(kind, size):
    return write_blocks([Block(kind, 10, zstandard.compress(bytes(size)), 1)])[len(SIGNATURE) :]


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (lambda: bytes(100), "fails the checksum"),
        (lambda: block_head(Block(RECORDS, 10, b""), 2**32 - 1), "over the limit"),
        (lambda: bomb(RECORDS, 2**20 + 1), "over the limit"),
        (lambda: bomb(KEYFRAME, 2**20), "over the limit"),
        (lambda: block_head(Block(RECORDS, 10, b"\xdd\1\0\0\0"), 5) + b"\xdd\1\0\0\0", "tick 11"),
        (lambda: block_head(Block(END, 11, b""), 0), "does not follow"),
        (lambda: block_head(Block(END, 10, b""), 0), "ending is malformed"),
        (lambda: block_head(Block(99, 10, b""), 0), "newer Pawl"),
        (lambda: block_head(Block(RECORDS, 10, b"", encoding=2), 0), "newer Pawl"),
    ],
)
def test_a_bad_block_is_named_and_what_precedes_it_is_kept(tool, blocks, tail, cause):
    whole = write_blocks(blocks[:3])
    result = tool("verify", whole + tail(), *TALLY)
    assert result.returncode == 2 and cause in result.stderr
    assert f"byte {len(whole)}" in result.stderr
    assert has(result.summary, ticks=10, complete=False, first_bad_tick=None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "not a Pawl replay"),
        (SIGNATURE[:8] + b"\2\0\0\0", "format 2 and needs a newer Pawl"),
        (SIGNATURE, "incomplete"),
        (write_blocks([Block(END, 0, b"")]), "no header"),
    ],
)
def test_a_file_that_cannot_be_opened_gets_its_cause(tool, data, cause):
    result = tool("info", data)
    assert result.returncode == 2 and cause in result.stderr and "match.pawl" in result.stderr


def test_a_missing_or_different_game_is_named(tool, blocks):
    missing = tool("verify", blocks)
    assert missing.returncode == 2 and "tally" in missing.stderr
    change_header(blocks, 4, 7)
    other = tool("verify", blocks, *TALLY)
    assert other.returncode == 2 and "version 7" in other.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["verfy"], "did you mean verify"),
        (["info", "--from", "3"], "an option of dump"),
        (["dump", "--from", "3", "--to", "2"], "is after"),
        (["dump", "--tick", "3", "--to", "4"], "cannot go with"),
    ],
)
def test_bad_usage_gets_one_line(tool, arguments, cause):
    result = tool(arguments[0], b"", *arguments[1:], as_json=False)
    assert result.returncode == 2 and cause in result.stderr


GOAL = b"{ is 123"
CONTENT = {"goal.txt": GOAL, "twin.txt": GOAL, "empty": b"", "filler": bytes(3000)}


@pytest.fixture
def race():
    """The match that tests/proto/replay/recording.h describes."""
    return read_blocks(record(end="race"))


def test_each_blob_is_stored_once_before_the_first_record(race):
    assert [block.content for block in race[1:4]] == [GOAL, b"", bytes(3000)]
    assert [block.type for block in race[1:5]] == [BLOB, BLOB, BLOB, RECORDS]
    assert sum(GOAL in block.content for block in race) == 1
    results = [[0, 0xA1, "Ann", 1, 0], [2, 0xB2, "Bob", 2, -62]]
    assert race[-1].values() == [[5, "goal reached", results]]


@pytest.mark.parametrize("arguments", [["info"], ["verify", *RACE]])
def test_content_build_and_results_are_shown(tool, race, arguments):
    command, *options = arguments
    summary = tool(command, race, *options).summary
    assert has(summary, build="first", reason="finished", text="goal reached", error=None)
    assert summary["content"] == [
        {"name": name, "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
        for name, data in CONTENT.items()
    ]
    assert summary["results"] == [
        {"slot": 0, "id": "00000000000000a1", "name": "Ann", "place": 1, "score": 0},
        {"slot": 2, "id": "00000000000000b2", "name": "Bob", "place": 2, "score": -62},
    ]
    assert "Bob: slot 2, place 2, score -62" in tool(command, race, *options, as_json=False).stdout
    assert has(tool(command, race[:-1], *options).summary, reason=None, text=None, results=[])


@pytest.mark.parametrize("command", ["verify", "synctest"])
@pytest.mark.parametrize("start_tick", [0, 37])
def test_a_match_with_content_passes(tool, command, start_tick):
    summary = tool(command, record(start_tick, "race"), *RACE).summary
    assert has(summary, ticks=TICKS, complete=True, error=None)


@pytest.mark.parametrize(
    ("index", "block", "cause"),
    [
        (1, Block(BLOB, 0, GOAL.upper()), "'goal.txt' does not have the header's hash"),
        (1, Block(BLOB, 0, GOAL[:-1]), "'goal.txt' does not have the header's hash"),
        (1, Block(BLOB, 0, GOAL + b"!"), "over the limit"),
        (3, Block(BLOB, 0, zstandard.compress(bytes(3001)), 1), "over the limit"),
        (3, Block(END, 0, b""), "no content 'filler'"),
        (4, Block(BLOB, 0, b""), "header does not list"),
    ],
)
def test_bad_content_is_named(tool, race, index, block, cause):
    race[index] = block
    result = tool("info", race)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("name", "size", "cause"), [("goal.txt", 8, "listed twice"), ("twin.txt", 9, "hash and size")]
)
def test_a_bad_second_listing_of_a_blob_is_named(tool, race, name, size, cause):
    listed = race[0].values()[0][0][10]
    listed[1] = [name, listed[1][1], size]
    change_header(race, 10, listed)
    result = tool("info", race)
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize(
    ("index", "value", "status", "cause"),
    [
        (0, 1, 1, "another reason"),
        (1, "forged", 1, "another text"),
        (2, [], 1, "other results"),
        (2, [[0, 0xA1, "Ann", 1, 0], [2, 0xB2, "Bob", 1, -62]], 1, "other results"),
        (2, [[3, 0xA1, "Ann", 1, 0]], 2, "ending is malformed"),
    ],
)
def test_verify_compares_the_ending(tool, race, index, value, status, cause):
    ending = race[-1].values()
    ending[0][index] = value
    race[-1].set_values(ending)
    result = tool("verify", race, *RACE)
    assert result.returncode == status and cause in result.stderr
    assert result.summary["first_bad_tick"] == (TICKS if status == 1 else None)


def test_only_the_game_finishes_a_match(tool, blocks):
    blocks[-1].set_values([[5, "", []]])
    assert "another reason" in tool("verify", blocks, *TALLY).stderr


def test_another_build_is_noted_and_named_in_a_mismatch(tool, race):
    change_header(race, 11, "older")
    result = tool("verify", race, *RACE, warnings=1)
    assert result.returncode == 0 and "build older" in result.stderr
    change_header(race, 8, 43)
    error = tool("verify", race, *RACE, warnings=1).summary["error"]
    assert "different builds (the replay's is older, this is first)" in error


def test_dump_shows_commands_as_the_game_sees_them(tool, race):
    events = tool("dump", race).events
    assert events == list(read_ticks(race)) and events[0]["roster"][0]["data"] == b"red".hex()
    (tick,) = tool("dump", race, "--tick", "3", *RACE).events
    assert tick["commands"] == [
        {"slot": 0, "id": 3, "data": "676f", "text": "one?stride", "rejected": False},
        {"slot": 2, "id": 3, "data": "6e6f", "text": None, "rejected": True},
    ]
    assert tick["server_commands"] == [{"data": "676f", "text": "one?stride"}]
    text = tool("dump", race, "--tick", "3", *RACE, as_json=False).stdout
    assert "id=3 data=6e6f rejected\n" in text and 'server: command data=676f "one?stride"' in text


def test_dump_goes_on_past_a_tick_that_differs(tool, race):
    block = find(race, RECORDS, 5)
    records = block.values()
    records[0][0] ^= 1
    block.set_values(records)
    result = tool("dump", race, "--from", "5", "--to", "7", *RACE, warnings=1)
    assert [tick["commands"][1]["rejected"] for tick in result.events] == [True, None, None]
    assert "unknown from tick 6" in result.stderr
