"""Runs other programs, and words their failures."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 180.0  # for a command that takes a second or two on an idle machine


class SoakError(Exception):
    """The soak could not be carried out, which says nothing about the build."""


def say(text: str) -> None:
    clear_line = "\r\033[K" if sys.stderr.isatty() else ""
    print(f"{clear_line}soak: {text}", file=sys.stderr, flush=True)


def attempt(
    *command: str, env: Mapping[str, str] | None = None, timeout_s: float | None = PATIENCE_S
) -> subprocess.CompletedProcess[str]:
    """In a session of its own, so that Ctrl-C reaches only the soak."""
    try:
        return subprocess.run(
            command,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout_s,
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, "", str(error))


def succeeds(*command: str) -> bool:
    return attempt(*command).returncode == 0


def run(
    *command: str, env: Mapping[str, str] | None = None, timeout_s: float | None = PATIENCE_S
) -> str:
    result = attempt(*command, env=env, timeout_s=timeout_s)
    if result.returncode != 0:
        tail = result.stdout.splitlines()[-20:] + result.stderr.splitlines()[-20:]
        raise SoakError("\n".join([f"`{' '.join(command)}` failed:", *tail]))
    return result.stdout
