"""The layer check catches each kind of planted violation, and lets sound includes pass."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / ".ci" / "check_layers.py"
HEADERS = [
    "common/include/pawl/game.h",
    "common/sim/layout.h",
    "common/cli/options.h",
    "common/games/catalog.h",
    "common/games/arena/arena.h",
    "common/games/pile/pile.h",
    "proto/include/pawl/network.h",
    "proto/codec/pack.h",
    "server/include/pawl/server.h",
    "server/room/room.h",
    "client/include/pawl/client.h",
    "client/window/window.h",
    "tests/support/tally_game.h",
]


def check(root, source, line):
    for name in [*HEADERS, source]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"/* first */\n{line}\n" if name == source else "")
    command = [sys.executable, CHECK, *HEADERS, source]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("source", "include", "reason"),
    [
        ("common/sim/a.c", '"proto/codec/pack.h"', "common/ may not depend on proto/"),
        ("common/sim/a.c", "<pawl/network.h>", "common/ may not depend on proto/"),
        ("proto/a.c", "<pawl/server.h>", "proto/ may not depend on server/"),
        ("server/room/a.c", "<pawl/client.h>", "server/ may not depend on client/"),
        ("client/link/a.c", '"server/room/room.h"', "client/ may not depend on server/"),
        ("client/link/a.c", '"../../server/room/room.h"', "client/ may not depend on server/"),
        ("client/link/a.c", "<server/room/room.h>", "client/ may not depend on server/"),
        ("server/room/a.c", '"tests/support/tally_game.h"', "may not depend on tests/"),
        ("common/games/arena/a.c", '"common/sim/layout.h"', "only public headers and its own"),
        ("common/games/arena/a.c", '"../pile/pile.h"', "only public headers and its own"),
        ("docs/examples/a.c", '"common/sim/layout.h"', "only public headers and its own"),
        ("server/room/a.c", '"common/cli/options.h"', "only programs"),
        ("client/link/a.c", '"client/window/window.h"', "only programs"),
        ("common/sim/a.c", '"common/games/catalog.h"', "may not know the built-in games"),
        ("client/view/a.c", "<SDL.h>", "may use SDL"),
        ("client/bot/a.c", "<SDL2/SDL_ttf.h>", "may use SDL"),
        ("client/include/pawl/a.h", "<SDL.h>", "may use SDL"),
        ("server/include/pawl/a.h", "<uv.h>", "may not expose"),
        ("proto/include/pawl/a.h", "<msgpack/pack.h>", "may not expose"),
        ("proto/include/pawl/a.h", "<sodium.h>", "may not expose"),
        ("proto/include/pawl/a.h", '"proto/codec/pack.h"', "only public headers"),
        ("common/sim/a.c", "<uv.h>", "may not need this library"),
        ("common/sim/a.c", "<pawl/nowhere.h>", "no part has this header"),
    ],
)
def test_a_violation_is_named_with_its_file_and_line(tmp_path, source, include, reason):
    result = check(tmp_path, source, f"  #  include {include}")
    assert result.returncode == 1
    assert result.stdout.startswith(f"{source}:2: ")
    assert reason in result.stdout


@pytest.mark.parametrize(
    ("source", "include"),
    [
        ("server/room/a.c", '"proto/codec/pack.h"'),
        ("server/program/a.c", '"common/cli/options.h"'),
        ("common/games/catalog.c", '"common/games/arena/arena.h"'),
        ("common/games/arena/a.c", '"arena.h"'),
        ("common/games/arena/a.c", "<pawl/game.h>"),
        ("client/window/a.c", "<SDL.h>"),
        ("tests/simulator/a.c", '"server/room/room.h"'),
        (".hidden/notes.txt", "<stdio.h>"),
    ],
)
def test_a_sound_include_passes(tmp_path, source, include):
    result = check(tmp_path, source, f"#include {include}")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_new_top_level_folder_is_refused(tmp_path):
    result = check(tmp_path, "tools/notes.txt", "")
    assert result.returncode == 1
    assert result.stdout.startswith("tools/: ")
