"""A sheet's folder: which files are boxes, and saves that are whole and overwrite nothing."""

import os
import subprocess
import sys

import pytest

from afield.errors import Error
from afield.sheet import Conflict, Sheet, boxes_in, check_name, read_text, write_text
from afield.sheet.changes import changed
from afield.sheet.text import MAX_SOURCE_BYTES
from afield.supervisor.disk import Disk
from playing import write_files

STRAYS = [".a.py.swp", "a.py~", "#a.py#", ".#a.py", "a.py.bak", "a.orig.py", "4913", "a~.py"]
STRAYS += ["a.py.tmp", "a.py___jb_tmp___", "a.sync-conflict-1.py", "flycheck_a.py", "._a.py"]


def test_which_files_make_boxes(tmp_path):
    files = dict.fromkeys([*STRAYS, "a.py", "a.cl", "_b.py", "lib/c.py", "d.vert", "e10.frag"], "")
    files |= {"e2.cl": "kernel void k() {}", "f.cl": "// no kernel here\nfloat f;"}
    boxes = boxes_in(Sheet.at(write_files(tmp_path, files)).read_files())
    assert [(box.name, box.kind, box.files) for box in boxes.values()] == [
        ("a", "python", ("a.cl", "a.py")),
        ("e2", "kernel", ("e2.cl",)),
        ("e10", "shader", ("e10.frag",)),
    ]


def test_one_file_is_a_sheet_that_leaves_its_neighbours_alone(tmp_path):
    sheet = Sheet.at(write_files(tmp_path, {"a.py": "", "a.cl": "", "b.py": ""}) / "a.py")
    assert sorted(sheet.read_files()) == ["a.cl", "a.py"]
    assert sheet.settings_file == "a.sheet.toml"


def test_a_misspelt_sheet_gets_a_suggestion(tmp_path):
    (tmp_path / "waves").mkdir()
    with pytest.raises(Error, match='no such sheet: did you mean "waves"'):
        Sheet.at(tmp_path / "wavs")


@pytest.mark.parametrize("name", ["", " a", "a/b", "a.b", "_a", "a\n", "#a", "x" * 300])
def test_a_name_that_could_not_be_a_box_is_refused(name):
    with pytest.raises(Error):
        check_name(name)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.py").write_bytes(b"#" * (MAX_SOURCE_BYTES + 1))
    with pytest.raises(Error, match=r"a\.py:1: .*4 MiB"):
        Sheet.at(tmp_path).read_files()


def test_a_save_keeps_the_mark_the_line_endings_the_mode_and_a_link(tmp_path):
    real = write_files(tmp_path, {"far/a.py": b"\xef\xbb\xbfx = 1\r\n"}) / "far/a.py"
    real.chmod(0o750)
    (tmp_path / "a.py").symlink_to(real)
    assert read_text(tmp_path / "a.py") == "x = 1\n"
    write_text(tmp_path, {"a.py": "x = 'ж'\n"}, {"a.py": "x = 1\n"})
    assert real.read_bytes() == "\ufeffx = 'ж'\r\n".encode()
    assert (tmp_path / "a.py").is_symlink()
    assert real.stat().st_mode & 0o777 == 0o750


def test_a_reader_that_has_the_file_open_never_sees_half_a_save(tmp_path):
    with (write_files(tmp_path, {"a.py": "old"}) / "a.py").open() as reader:
        write_text(tmp_path, {"a.py": "new"}, {})
        assert reader.read() == "old"
    assert os.listdir(tmp_path) == ["a.py"]


def test_a_save_that_does_not_fit_changes_no_file(tmp_path):
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a file")
    write_files(tmp_path, {"a.py": "a", "b.py": "b"})
    script = (
        "import pathlib; from afield.sheet import write_text\n"
        "write_text(pathlib.Path(), {'a.py': 'fits', 'b.py': 'x' * 100_000}, {})"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert "b.py: the file cannot be saved: File too large" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a.py": "a",
        "b.py": "b",
    }


@pytest.mark.parametrize("mine", ["mine", None])
def test_a_change_from_outside_is_never_overwritten(tmp_path, mine):
    disk = Disk(Sheet.at(write_files(tmp_path, {"a.py": "a", "b.py": "b"})))
    write_files(tmp_path, {"b.py": "theirs"})
    for bases in ({"a.py": "a", "b.py": "b"}, {}):
        with pytest.raises(Conflict) as caught:
            disk.write({"a.py": "mine", "b.py": mine}, bases)
        assert caught.value.found == {"b.py": "theirs"}
        assert disk.sheet.read_files() == {"a.py": "a", "b.py": "theirs"}


def test_settings_saved_from_outside_during_a_change_are_kept(tmp_path):
    disk = Disk(Sheet.at(write_files(tmp_path, {"sheet.toml": "duration = 1\n"})))
    outside = iter([{"sheet.toml": "duration = 2 # theirs\n"}, {}])

    def rewrite(text):
        write_files(tmp_path, next(outside))
        return changed(text, [(["stateless"], True)])

    disk.accept(disk.rewrite_settings(rewrite))
    assert (tmp_path / "sheet.toml").read_text() == "duration = 2 # theirs\nstateless = true\n"
    assert disk.settings == {"duration": 2.0, "stateless": True}


@pytest.mark.parametrize("path", ["../a.py", "/a.py", "lib/../a.py", ".git/a.py", "a.png", ""])
def test_a_client_writes_only_the_sheets_source(tmp_path, path):
    with pytest.raises(Error, match="cannot be a source file"):
        Disk(Sheet.at(tmp_path)).checked({path: ""})


def test_renaming_moves_a_box_whole_and_never_onto_another(tmp_path):
    files = {"a.py": "1", "a.cl": "2", "b.vert": "3", "sheet.toml": "[boxes.a] # mine\n"}
    disk = Disk(Sheet.at(write_files(tmp_path, files)))
    with pytest.raises(Error, match=r"b\.vert: there is a file of that name"):
        disk.rename("a", "b")
    changes = disk.rename("a", "c")
    assert changes.files == {"a.py": None, "a.cl": None, "c.py": "1", "c.cl": "2"}
    assert (tmp_path / "sheet.toml").read_text() == "[boxes.c] # mine\n"
