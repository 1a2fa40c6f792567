"""A game's shared object carries its own simulation, and shows only its table."""

import os
import subprocess
from pathlib import Path

import pytest

GAMES = Path(__file__).parents[2] / "common" / "games"
BUILT_IN = sorted(path.name for path in GAMES.iterdir() if path.is_dir())


def dynamic_symbols(game, which):
    path = Path(os.environ["PAWL_GAME_DIR"], f"{game}.so")
    listing = subprocess.check_output(["nm", "--dynamic", which, path], text=True)
    return [line.split()[-1] for line in listing.splitlines()]


@pytest.mark.parametrize("game", ["tally", *BUILT_IN])
def test_a_game_exports_its_table_and_takes_no_simulation_from_its_host(game):
    assert dynamic_symbols(game, "--defined-only") == ["pawl_game_table"]
    imports = dynamic_symbols(game, "--undefined-only")
    assert [name for name in imports if name.startswith(("pawl_", "fix16_"))] == []
