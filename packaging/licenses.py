"""Gathers the licences of all that is compiled or copied into a package, one file for each.

usage: licenses.py FOLDER CONDA_PREFIX [PACKAGE...], in the Python that builds the package.
"""

import json
import shutil
import sys
from importlib import metadata
from pathlib import Path

#: Each leaves code of its own in the extension.
_GENERATORS = ("pybind11", "glad2")


def _write(folder: Path, name: str, heading: str, files: list[Path]) -> None:
    if not files:
        sys.exit(f"{name} came with no licence")
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in sorted(files)]
    (folder / f"{name}.txt").write_text("\n\n".join([heading, *texts]), encoding="utf-8")


def main(folder: Path, prefix: Path, packages: list[str]) -> None:
    shutil.copytree("build/sources/licenses", folder)
    for name in _GENERATORS:
        found = metadata.distribution(name)
        files = [Path(file.locate()) for file in found.files or () if file.name == "LICENSE"]
        _write(folder, name, f"{name} {found.version}", files)
    records = [json.loads(path.read_bytes()) for path in prefix.glob("conda-meta/*.json")]
    by_name = {record["name"]: record for record in records}
    for name in packages:
        record = by_name[name]
        heading = f"{name} {record['version']}: {record['license']}"
        if name == "fribidi":
            heading += "\n\n" + Path("packaging/fribidi.txt").read_text(encoding="utf-8")
        home = Path(record["extracted_package_dir"])
        texts = [*home.glob("info/licenses/**/*"), *home.glob("share/licenses/**/*")]
        _write(folder, name, heading, [path for path in texts if path.is_file()])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
