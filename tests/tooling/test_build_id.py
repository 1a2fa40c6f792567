"""A game's build id follows its sources and Pawl's release, and nothing else."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(Toy C)
include({ROOT}/common/cmake/Games.cmake)
add_library(Pawl::sim INTERFACE IMPORTED)
pawl_add_game(toy SOURCES toy.c)
"""
SOURCE = """__attribute__((visibility("default")))
const char *pawl_game_table(void) { return PAWL_BUILD_ID; }
"""


def configure(folder, release):
    command = ["cmake", "-GNinja", "-S.", "-Bbuild", f"-DPawl_VERSION={release}"]
    subprocess.run(command, cwd=folder, check=True)


def make_project(folder, line_end):
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(PROJECT)
    (folder / "toy.c").write_bytes(SOURCE.replace("\n", line_end).encode())
    (folder / "toy.h").write_text("enum { SPEED = 1 };")
    configure(folder, "1.0")
    return folder


def build_id(folder):
    subprocess.run(["cmake", "--build", "build"], cwd=folder, check=True)
    (found,) = re.findall(rb"\b([0-9a-f]{16})\0", (folder / "build/games/toy.so").read_bytes())
    return found


def test_the_id_changes_with_a_source_a_header_or_the_release(tmp_path):
    folder = make_project(tmp_path / "here", "\n")
    ids = [build_id(folder)]
    assert build_id(make_project(tmp_path / "there", "\r\n")) == ids[0]
    for name in "toy.c", "toy.h", "new.h":
        with (folder / name).open("a") as file:
            file.write("/* changed */")
        ids.append(build_id(folder))
    configure(folder, "1.1")
    ids.append(build_id(folder))
    assert len(set(ids)) == 5
