"""Runs clang-tidy on every core, and skips a file that has passed with the same inputs.

Usage: tidy.py BUILD_FOLDER FILE...
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Entry = dict[str, str]


def run(*command: str, folder: str = ".") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def fingerprint(entry: Entry, tool_version: str) -> str | None:
    """Covers the command, the checks, the file and every header that it reads."""
    words = shlex.split(entry["command"])
    output = words.index("-o")
    rule = run(*words[:output], *words[output + 2 :], "-M", folder=entry["directory"])
    if rule.returncode != 0:
        return None
    inputs = shlex.split(rule.stdout.replace("\\\n", " "))[1:]
    configs = [folder / ".clang-tidy" for folder in Path(entry["file"]).parents]
    digest = hashlib.sha256((tool_version + entry["command"]).encode())
    for path in [str(config) for config in configs if config.exists()] + inputs:
        digest.update(Path(entry["directory"], path).read_bytes())
    return digest.hexdigest()


def check(file: str, entry: Entry | None, folder: Path, tool_version: str) -> bool:
    key = fingerprint(entry, tool_version) if entry else None
    if key and (folder / key).exists():
        return True
    result = run("clang-tidy", "--quiet", "-p", str(folder), file)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
    elif key:
        (folder / key).touch()
    return result.returncode == 0


def main(build: Path, files: list[str]) -> int:
    # One entry for each file: clang-tidy would check a file again for each target that has it.
    database = json.loads((build / "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in database}
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(entries.values())))
    version = run("clang-tidy", "--version").stdout

    def check_file(file: str) -> bool:
        return check(file, entries.get(Path(file).resolve()), folder, version)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(check_file, files)).count(False)
    print(f"clang-tidy: {len(files)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
