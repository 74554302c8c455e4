"""The errors that afield raises."""


class Error(Exception):
    """Anything that afield refuses or fails at.

    `file` and `line` are set when the fault lies in a file, and not on the calling line.
    """

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.message = message
        self.file = file
        self.line = line

    def __str__(self) -> str:
        if self.file is None:
            return self.message
        return (
            f"{self.file}:{self.line}: {self.message}"
            if self.line
            else f"{self.file}: {self.message}"
        )


class ArgumentError(Error):
    """A value that does not fit where it was put.

    For a value of the wrong type, in any call or assignment, it names the argument and is also a
    TypeError.
    """


class ArgumentTypeError(ArgumentError, TypeError):
    """A value of the wrong type, or a wrong number of them. Either `except` catches it."""


class BuildError(Error):
    """A kernel or shader that does not compile.

    It has the `file` and `line` of the first error, in an include or inside a Python string too,
    the list of `diagnostics`, and the whole `log`.
    """

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message, file, line)
        self.diagnostics: list[tuple[str, int, str]] = [(file, line or 0, message)] if file else []
        self.log = ""


class BuildPending(BaseException):
    """Unwinds a run that met an unfinished build. `except Exception` in a box lets it pass."""
