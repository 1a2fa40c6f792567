"""Chooses when the bots' containers meet which fault."""

import itertools
import random

from run_data import Fault, FaultKind

KINDS: tuple[FaultKind, ...] = ("pause", "kill", "disconnect", "restart")
MIN_GAP_S = 5.0
MAX_GAP_S = 20.0
MIN_OUTAGE_S = 3.0  # the server drops a player after two seconds of silence
CALM_END_S = 8.0  # so that the last bots to start have time to join


def plan_faults(names: list[str], seconds: float, seed: int) -> list[Fault]:
    """One at a time, the kinds in turn, and never twice running for one container."""
    chance = random.Random(seed)
    gap_s = min(max(seconds / 6, MIN_GAP_S), MAX_GAP_S)
    faults: list[Fault] = []
    for index, kind in enumerate(itertools.cycle(KINDS), start=1):
        if index * gap_s > seconds - CALM_END_S:
            break
        others = [name for name in names if not faults or name != faults[-1]["container"]]
        longest_s = max(MIN_OUTAGE_S, gap_s / 2)
        duration_s = 0.0 if kind == "restart" else chance.uniform(MIN_OUTAGE_S, longest_s)
        name = chance.choice(others)
        faults.append(Fault(time_s=index * gap_s, duration_s=duration_s, kind=kind, container=name))
    return faults
