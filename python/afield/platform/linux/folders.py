"""What Linux makes of the names of folders and files."""

from pathlib import Path

#: A folder in which no file can be found or made, even by root.
NOWHERE = "/proc/self/task"


def drives() -> list[Path]:
    """The folders that are inside no other."""
    return [Path("/")]


def is_misspelt(path: Path) -> bool:
    """Whether this finds a file only because the system pays no heed to capitals."""
    return False


def name_refusal(name: str) -> str | None:
    """Why no file can have this name before its ending, if that is so. It holds no slash."""
    return None
