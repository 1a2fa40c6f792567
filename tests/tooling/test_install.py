"""./dev installs only what is missing. The package manager here is a mock that keeps a log."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
MOCKS = {
    "apt-get": 'echo "apt-get $*" >>"$PATH/log"\n'
    '[[ $* != *old-name* ]] || cp "$PATH/id" "$PATH/wanted"',
    "apt-cache": '[[ $2 == old-name ]] && echo "Candidate: 1.0" || echo "Candidate: (none)"',
    "sudo": 'echo -n "sudo " >>"$PATH/log"; "$@"',
}


def need(folder, needs, user=0, without=None):
    bash = shutil.which("bash")
    for name, body in {**MOCKS, "id": f"echo {user}"}.items():
        if name != without:
            (folder / name).write_text(f"#!{bash}\n{body}\n")
            (folder / name).chmod(0o755)
    for name in ("cp", "env"):
        (folder / name).symlink_to(shutil.which(name))
    (folder / "log").touch()
    result = subprocess.run(
        [bash, "-c", 'source .ci/common.sh; need "$@"', "-", "there has_program cp", *needs],
        cwd=ROOT,
        env={"PATH": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    return result, (folder / "log").read_text().splitlines()


WANTED = ["new-name|old-name has_program wanted"]


def test_nothing_is_run_when_nothing_is_missing(tmp_path):
    result, log = need(tmp_path, [])
    assert (result.returncode, log) == (0, [])


def test_it_updates_and_installs_the_name_that_this_release_has(tmp_path):
    result, (update, install) = need(tmp_path, WANTED)
    assert result.returncode == 0
    assert update.startswith("apt-get update")
    assert install.startswith("apt-get install")
    assert [word for word in install.split() if word.endswith(("name", "there"))] == ["old-name"]


def test_a_user_goes_through_sudo(tmp_path):
    result, log = need(tmp_path, WANTED, user=1000)
    assert result.returncode == 0
    assert [line.split()[0] for line in log] == ["sudo", "sudo"]


def test_a_user_without_sudo_is_told_what_to_install(tmp_path):
    result, log = need(tmp_path, WANTED, user=1000, without="sudo")
    assert (result.returncode, log) == (2, [])
    assert "as root: new-name or old-name" in result.stderr


def test_another_system_is_told_what_to_install(tmp_path):
    result, _ = need(tmp_path, WANTED, without="apt-get")
    assert result.returncode == 2
    assert result.stderr == "dev: please install what Debian calls: new-name or old-name\n"


def test_a_package_that_the_sources_lack_is_named(tmp_path):
    result, log = need(tmp_path, ["absent has_program wanted"])
    assert (result.returncode, len(log)) == (2, 1)
    assert "have no absent" in result.stderr
