"""A whole match between separate processes, over real UDP."""

from programs import read_hashes, wait_until

TICKS = 1200


def test_two_clients_and_twelve_bots_agree_with_the_replay_on_every_tick(pawl, tmp_path):
    def last_tick(name):
        return max(read_hashes(tmp_path / name), default=0)

    server = pawl.server("--tick-rate", 120, "--record", "replays")
    early = pawl.client(server.address, "--bot", "--hashes", "early.txt")
    early.wait_for("joined")
    bots = pawl.bots(server.address, "--count", 12)
    bots.wait_for("joined", count=12)
    wait_until(lambda: last_tick("early.txt") >= TICKS // 2)
    late = pawl.client(server.address, "--bot", "--predict", 0, "--hashes", "late.txt")
    late_tick = late.wait_for("joined")["tick"]
    assert late_tick >= TICKS // 2
    wait_until(lambda: last_tick("late.txt") >= max(TICKS, late_tick + TICKS // 4))

    assert server.stop()["desyncs"] == 0
    end = server.wait_for("match_end")
    crowd = bots.finish()
    assert (crowd["joined"], crowd["desyncs"], crowd["presses_doubled"]) == (12, 0, 0)
    assert crowd["presses_confirmed"] > 0
    assert pawl.replay("verify", end["replay"]).finish()["hash"] == end["hash"]

    recorded = {line["tick"]: line["hash"] for line in pawl.recorded_ticks(end["replay"])}
    assert len(set(recorded.values())) >= TICKS
    for client, name in (early, "early.txt"), (late, "late.txt"):
        summary = client.finish()
        assert (summary["tick"], summary["hash"]) == (end["tick"], end["hash"])
        hashes = read_hashes(tmp_path / name)
        assert min(hashes) <= client.wait_for("joined")["tick"] + 1
        assert hashes == {tick: recorded[tick] for tick in range(min(hashes), end["tick"] + 1)}
