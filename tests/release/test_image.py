import json

import pytest


@pytest.fixture
def volumes(open_folder):
    return {"/results": open_folder(), "/tmp": open_folder()}


def test_its_own_command_passes_read_only_through_a_driver_with_no_icd_file(image, volumes):
    assert image.process["user"]["uid"] != 0
    assert not (image.root / "etc" / "OpenCL").exists()
    assert "PASS" in image.run(mounts=volumes).stdout
    (file,) = volumes["/results"].glob("twinbench-results/*/*.json")
    assert json.loads(file.read_text())["twinbench"]["verdict"] == "pass"
    assert "Read-only" in image.run(["mkdir", "/opt/new"], mounts=volumes, expect=1).stderr


def test_with_no_driver_it_says_so_and_does_not_pass(image, volumes):
    done = image.run(mounts=volumes, root=image.bare_root, expect=3)
    assert "pass the card in" in done.stdout + done.stderr


@pytest.mark.parametrize("charset", ["utf-16", "cp1252"])
def test_it_reads_users_files_in_each_charset(image, volumes, charset):
    rows = "größe,€\nx,y\nx,z\nw,y\nw,z\n"
    (volumes["/results"] / "table.csv").write_bytes(rows.encode(charset))
    command = ["twinbench", "run", "--table", "table.csv", "--strength", "2", "--repetitions", "1"]
    assert "PASS" in image.run(command, mounts=volumes).stdout
