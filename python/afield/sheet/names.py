"""What a file is to a sheet, going by its name."""

import re
from collections.abc import Mapping
from itertools import product
from os.path import splitext
from typing import Literal, NamedTuple

from afield.errors import Error
from afield.platform import folders

BOX_SUFFIXES = (".py", ".vert", ".geom", ".frag", ".cl")
#: Each of those in any mix of capitals, as other systems may leave them.
SPELLINGS = ["".join(it) for s in BOX_SUFFIXES for it in product(*({c, c.upper()} for c in s))]
MAX_BOXES = 10_000
#: Other hosts' effects. One of these is a box only when it is opened alone.
EFFECT_SUFFIXES = (".fuse", ".fs", ".isf", ".glsl", ".json")
#: Text that is sent to the stage. Any other file is an asset, which the stage reads for itself.
SOURCE_SUFFIXES = frozenset(
    {*BOX_SUFFIXES, ".fuse", ".fs", ".vs", ".isf", ".glsl", ".h", ".clh", ".inc", ".lua"}
)

# The swap, lock, backup and conflict files of editors, git and file synchronisers.
_STRAY = re.compile(
    r"""^[.\#~] | ^flycheck_ | _flymake\. | ~(\.|$) | \.(bak|orig|tmp|swp|old)(\.|$)
      | \.sync-conflict- | conflicted\ copy | _(BACKUP|BASE|LOCAL|REMOTE)_\d+\.""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"//[^\n]*|/\*(?:.*?\*/|(.*))", re.DOTALL)
_KERNEL = re.compile(r"\b(?:__)?kernel\b")


_Kind = Literal["python", "kernel", "shader", "effect"]
#: The endings of the files that can run, in order of precedence.
_KINDS: dict[str, _Kind] = {".py": "python", ".cl": "kernel", ".frag": "shader"}


class BoxFiles(NamedTuple):
    name: str
    kind: _Kind
    #: The file that runs.
    main: str
    #: All of the box's files that exist, the main one among them.
    files: tuple[str, ...]


def is_stray(path: str) -> bool:
    return _STRAY.search(path.rpartition("/")[2]) is not None


def is_source(path: str) -> bool:
    return splitext(path)[1].lower() in SOURCE_SUFFIXES and not is_stray(path)


def companions(only: str) -> list[str]:
    """The files that may make up a sheet of the one file `only`, starting with it."""
    stem, suffix = splitext(only)
    others = {".py": BOX_SUFFIXES[1:], ".frag": (".vert", ".geom", ".vs"), ".fs": (".vs",)}
    found = others.get(suffix.lower(), ())
    capitals = [other.upper() for other in found if not suffix.islower()]
    return [only, *(stem + other for other in (*found, *capitals))]


def box_of(path: str, only: str | None = None) -> str | None:
    """The box that a file belongs to, if there is one of that name."""
    stem, suffix = splitext(path)
    if only is not None:
        return stem if path in companions(only) else None
    if "/" in path or path.startswith("_") or is_stray(path):
        return None
    return stem if suffix.lower() in BOX_SUFFIXES else None


def boxes_in(files: Mapping[str, str | None], only: str | None = None) -> dict[str, BoxFiles]:
    """The boxes that `files` (path to text) make, in natural order."""
    groups: dict[str, list[str]] = {}
    for path, text in files.items():
        if text is not None and (name := box_of(path, only)) is not None:
            groups.setdefault(name, []).append(path)
    boxes = (_box(name, groups[name], files, only) for name in sorted(groups, key=natural_key))
    return {box.name: box for box in boxes if box}


def _box(
    name: str, paths: list[str], files: Mapping[str, str | None], only: str | None
) -> BoxFiles | None:
    """`x.PY` is passed over beside `x.py`, and runs only if no lower-case ending makes a box."""
    if only is not None and only not in paths:
        return None
    # Lower case sorts last, and so replaces capitals.
    by_suffix = {splitext(path)[1].lower(): path for path in sorted(paths)}
    mains = [(suffix, by_suffix[suffix]) for suffix in _KINDS if suffix in by_suffix]
    mains.sort(key=lambda main: (main[1] != only, not main[1].endswith(main[0])))
    if only is not None and splitext(only)[1].lower() not in _KINDS:
        return BoxFiles(name, "effect", only, tuple(sorted(by_suffix.values())))
    for suffix, main in mains:
        if suffix != ".cl" or only or _KERNEL.search(_COMMENT.sub("", files[main] or "")):
            own = (it for it in by_suffix.values() if it == main or it[-3:].lower() != ".py")
            return BoxFiles(name, _KINDS[suffix], main, tuple(sorted(own)))
    return None


def still_draws(text: str) -> bool:
    """Whether OpenCL with no kernel looks like one with a slip in it, and not like an include."""
    return "write_only" in _COMMENT.sub(r"\1", text)  # a comment that never closes is kept


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts "step2" before "Step10"."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def check_name(name: str) -> None:
    """Raise unless `name` can be given to a box."""
    if not name or name != name.strip():
        raise Error("a box's name cannot be empty, or start or end with a space")
    if odd := next((c for c in name if c in "/\\." or not c.isprintable()), None):
        raise Error(f"a box's name cannot contain {odd!r}")
    if refusal := folders.name_refusal(name):
        raise Error(refusal)
    if len(name.encode()) > 200:
        raise Error("a box's name cannot be longer than 200 bytes")
    if name.startswith("_"):
        raise Error("a box's name cannot start with '_', which marks a file that is not a box")
    if box_of(f"{name}.py") is None:
        raise Error(f"{name!r} would be taken for an editor's backup file: choose another name")
