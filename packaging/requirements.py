"""Prints what pyproject.toml requires: all that a `build` does, or the dependencies named."""

import re
import sys
import tomllib
from pathlib import Path


def main(names: list[str]) -> None:
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
    if names == ["build"]:
        print(*project["build-system"]["requires"], sep="\n")
        return
    by_name = {re.split("[<>=~;[]", it)[0]: it for it in project["project"]["dependencies"]}
    print(*(by_name[name] for name in names), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
