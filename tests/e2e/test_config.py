"""pawl-server's options from flags, variables and a file."""

import pytest


def test_flags_beat_variables_which_beat_a_file_as_people_save_it(pawl, tmp_path):
    (tmp_path / "etc").mkdir()
    text = "\ufeffRooms = 3\r\nplayers=3\r\n\tTICK_RATE\t= 30 ; slow\r\ngame=Arena\r\nrecord = out"
    (tmp_path / "etc/a.ini").write_bytes(text.encode())
    flags = ["--config", "etc/a.ini", "--check-config", "--json", "--rooms", "5"]
    check = pawl.start("pawl-server", *flags, env={"PAWL_ROOMS": "4", "PAWL_PLAYERS": "4"})
    check.finish()
    values = {line["name"]: (line["value"], line["source"]) for line in check.find("option")}
    assert values["rooms"] == ("5", "flag")
    assert values["players"] == ("4", "environment")
    assert values["tick-rate"] == ("30", "file")
    assert values["record"] == ("etc/out", "file")
    assert values["grace-seconds"] == ("30", "default")
    assert not (tmp_path / "etc/out").exists()


@pytest.mark.parametrize(
    ("line", "word"),
    [("tickrate = 3", "tick-rate?"), ("set = colour=1", "colour"), ("game = chess", "chess")],
)
def test_a_mistake_names_its_line(pawl, tmp_path, line, word):
    (tmp_path / "a.ini").write_text(f"\n{line}\n")
    pawl.start("pawl-server", "--config", "a.ini", "--check-config").fails(2, "a.ini:2: ", word)


def test_a_check_makes_no_key_but_needs_its_folder(pawl, tmp_path):
    pawl.start("pawl-server", "--check-config", "--json", "--key-file", "a.key").finish()
    assert not (tmp_path / "a.key").exists()
    check = pawl.start("pawl-server", "--check-config", "--key-file", "absent/a.key")
    check.fails(2, "cannot create absent/a.key")
