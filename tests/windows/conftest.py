"""For `./dev wheel windows`: a user's folder, and the skips of suite.toml."""

import sys
import tomllib
from pathlib import Path

import pytest

SUITE = tomllib.loads(Path(__file__).with_name("suite.toml").read_text("utf-8"))


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Zoë's scène 日本"
    path.mkdir()
    return path


def pytest_collection_modifyitems(items):
    for item in items if sys.platform == "win32" else ():
        names = {f"{item.path.stem}::{name}" for name in (item.name, item.originalname)}
        for reason, tests in SUITE["skips"].items():
            if {*names, *item.fixturenames} & {*tests}:
                item.add_marker(pytest.mark.skip(reason))
