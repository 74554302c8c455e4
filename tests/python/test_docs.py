"""Every example in the manual runs, its links lead somewhere, and its reference is up to date."""

import re
import shlex
import subprocess
import sys

import pytest
import reference
import typer
import words

import afield
from afield import cli
from afield.cli.application import application
from afield.sheet.settings import parse_settings
from manual import DOCS, GUIDES, PAGES, blocks, make_sheet, sheet_files, text_of
from playing import afield as command
from playing import write_files
from support import ROOT, read_png

#: Their examples have tests of their own.
APART = (DOCS / "start/tutorial.md", DOCS / "kernels/check.md")


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def scripts(page):
    return [body for heading, body in blocks(text_of(page)) if heading == ["python"]]


@each([page for page in PAGES if scripts(page)])
def test_a_pages_scripts_run(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(["from afield import *", *scripts(page)]), encoding="utf-8")
    folder = make_sheet(tmp_path / "sheet", text_of(page))
    done = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@each([page for page in PAGES if sheet_files(text_of(page)) and page not in APART])
def test_a_pages_boxes_run(page, tmp_path):
    sheet = make_sheet(tmp_path / "sheet", text_of(page))
    small = ["--frames", 2, "--size", "64x48", "--samples", 1]
    done = command("render", sheet, "-o", tmp_path / "a.png", *small)
    assert done.returncode == 0, done.stderr


def test_every_block_is_of_a_kind_that_is_run_or_is_no_example():
    kinds = {
        heading[0] for page in PAGES for heading, _ in blocks(text_of(page)) if not heading[1:]
    }
    assert kinds <= {"python", "toml", "console", "text"}


def test_every_setting_is_known():
    found = [body for page in PAGES for kind, body in blocks(text_of(page)) if kind[0] == "toml"]
    assert [warning for text in found for warning in parse_settings(text)[1]] == []


def test_every_command_line_is_understood(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    commands = typer.main.get_command(application(cli.COMMANDS)).commands
    written = [page for page in PAGES if page.parent.name != "reference"]
    lines = [line for it in written for line in re.findall(r"^    afield .*", text_of(it), re.M)]
    assert len(lines) > 20
    for line in lines:
        _, name, *arguments = shlex.split(line, comments=True)
        commands[name].make_context(name, [re.sub("^~.*", str(tmp_path), it) for it in arguments])


def test_the_check_finds_what_its_page_says(tmp_path):
    text = text_of(DOCS / "kernels/check.md")
    (said,) = [body for heading, body in blocks(text) if heading == ["console"]]
    done = command("check", make_sheet(tmp_path / "sheet", text) / "move.py")
    assert (done.returncode, done.stdout.splitlines()[:2]) == (1, said.splitlines()[1:])


def test_every_guide_opens_with_a_picture():
    openings = {page.stem: text_of(page).partition("\n## 2.")[0] for page in GUIDES}
    plain = [name for name, text in openings.items() if "![" not in text]
    assert plain == ["check"]  # whose picture is what the command prints


def anchors(page):
    titles = re.findall(r"^#+ (.*)", re.sub(r"```.*?```", "", text_of(page), flags=re.S), re.M)
    names = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
    return {*names, *(f"{name}-1" for name in names if names.count(name) > 1)}


def test_links_lead_to_files_and_headings():
    def leads(page, file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose)
        broken += [(page.name, *link) for link in links if not leads(page, *link)]
    assert broken == []


def test_the_contents_list_every_page():
    contents = text_of(DOCS / "README.md")
    paths = [page.relative_to(DOCS).as_posix() for page in PAGES[1:] if page.name != "README.md"]
    assert [path for path in paths if f"({path})" not in contents] == []


def test_every_public_name_is_in_the_reference():
    listed = {name for page in reference.PAGES for name, _, _ in reference.entries(page)}
    assert set(afield.__all__) - listed == set()


def test_the_reference_is_that_of_the_docstrings():
    wanted = reference.written() | words.written()
    stale = [path.relative_to(ROOT) for path, text in wanted.items() if text_of(path) != text]
    assert stale == [], "run tools/reference.py, or tools/words.py"


def test_the_tutorial_ends_with_a_julia_set_on_a_slider(tmp_path):
    files = sheet_files(text_of(DOCS / "start/tutorial.md"))
    assert len(files) == 5
    sheet, lit = write_files(tmp_path / "first", files), []
    for w in (0.0, 0.9):
        arguments = ["--size", "160x90", "--set", f"tracer.w={w}"]
        done = command("render", sheet, "-o", tmp_path / "a.png", *arguments)
        assert done.returncode == 0, done.stderr
        picture = read_png(tmp_path / "a.png")
        assert picture[-1, 0, 0] > 180  # the sky's glow
        assert picture[23, 31].tolist() == [255, pytest.approx(230, abs=1), 153, 255]  # the sun
        lit.append((picture[..., 2] > 170).sum())
    assert lit[0] > 4 * lit[1] > 0


def test_the_readmes_kernel_is_a_whole_sheet(tmp_path):
    sheet = write_files(tmp_path, {"julia.cl": sheet_files(text_of(PAGES[0]))["julia.cl"]})
    done = command("render", sheet / "julia.cl", "-o", tmp_path / "a.png", "--size", "64x48")
    assert done.returncode == 0, done.stderr
    assert read_png(tmp_path / "a.png")[..., :3].std() > 20


def test_the_manuals_word_and_its_lone_shader_run(staged):
    files = sheet_files(text_of(DOCS / "pictures/chains.md"))
    files = {name: text for name, text in files.items() if not name.endswith(".py")}
    show = staged(files | {"a.py": "osc().ripple().show()"}, frames=2)
    assert (show.error("a"), show.error("trails")) == (None, None)
    assert show.pixels()[..., :3].std() > 50
