"""A plugin for pytest under Wine: skips the tests that suite.toml names, each with its reason."""

import tomllib
from pathlib import Path

import pytest

SUITE = tomllib.loads(Path(__file__).with_name("suite.toml").read_text("utf-8"))


def pytest_collection_modifyitems(items):
    for item in items:
        name = f"{item.path.stem}::{item.name}"
        for reason, tests in SUITE["skips"].items():
            if any(it in item.fixturenames or ("::" in it and name.startswith(it)) for it in tests):
                item.add_marker(pytest.mark.skip(reason))
