"""The rows of dialects.toml, and which of them a fragment shader fits.

Like kinds.py, which calls it, it loads no engine and so cannot use the tokenizer.
"""

import re
import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct


class Previous(Struct, frozen=True, forbid_unknown_fields=True):
    """How a shader reads its own last frame."""

    samplers: list[str]
    format: str
    filter: str = "linear"
    #: A pattern of other names that people give it, in a tool that binds it to unit 0.
    nicknames: str = ""


class Spectrum(Struct, frozen=True, forbid_unknown_fields=True):
    """A row of numbers that spectrum.frag makes from the sound, when `define` is defined."""

    name: str
    define: str


class Dialect(Struct, frozen=True, forbid_unknown_fields=True):
    #: An effect's `kind`, and the tool's name in messages.
    kind: str
    tool: str
    #: A file fits if it declares one of `told_by` and gives it no value, and one of `and_by`.
    told_by: list[str]
    and_by: list[str] = []
    #: A file with no uniforms fits if it uses one of these and does not declare it.
    told_by_using: list[str] = []
    #: `__VERSION__`, for a file with no #version.
    version: int = 100
    defines: dict[str, str] = {}
    #: A file in shaders/effects, which gets AF_NEEDS_name for each name used and not declared.
    prelude: str = ""
    #: Each uniform, and the graph's feed for it.
    feeds: dict[str, str] = {}
    #: The uniform that follows the sound's loudness, and the samplers that follow its spectrum.
    loudness: str = ""
    spectra: list[Spectrum] = []
    previous: Previous | None = None
    #: Names for the colour, besides gl_FragColor. `second` is another output and its sampler.
    outputs: list[str] = []
    second: tuple[str, str] | None = None
    #: Whether the tool blends its picture by alpha. If not, the effect's result is opaque.
    blends: bool = False
    #: The file is compiled again with each numbered macro that it tests, to fill that sampler.
    forks: dict[str, str] = {}
    #: A macro for a last pass, and the sampler by which that reads the picture.
    last_fork: tuple[str, str] | None = None
    #: The images of whole numbers that it may write, and those of the last frame.
    counters: tuple[str, str] | None = None
    #: How its textures are read. A sampler's name with `size_suffix` is that texture's size.
    wrap: str = "clamp"
    srgb: bool = False
    size_suffix: str = ""
    #: Textures beside the shader, by sampler. With `names_files`, a sampler's comment can name one.
    files: dict[str, str] = {}
    names_files: bool = False
    #: For samplers that nothing feeds, by a pattern: the shader that draws a picture for them.
    stand_ins: dict[str, str] = {}
    #: Uniforms that follow a MIDI controller, by its number.
    knobs: dict[str, int] = {}
    #: A JSON file beside the shader, whose "textures" and "midi" add to `files` and `knobs`.
    settings: str = ""
    #: A pattern of names, and the feature that they stand for.
    refused: dict[str, str] = {}


_COMMENT = re.compile(r"//(\s*?=(?!=))?[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_DECLARATION = re.compile(
    r"\b(?:uniform|varying|in|out)\s+(?:(?:low|medium|high)p\s+)?(\w+)\s([\w\s,]{1,400});[ \t]*(@?)"
)
_AFIELDS_OWN = re.compile(
    r"\b(?:_output|_(?:proj|view|model)Matrix|gl_TexCoord|gl_Color)\b"
    r"|\b(?:in|varying)\s+vec\d\s+(?:uv|vertexColor|vertexNormal)\s*;"
)
_FUNCTION = re.compile(r"\b(?!else\b)\w+\s+\w+\s*\([\w\s,\[\]]{0,400}\)\s*\{")
_COLOR = re.compile(r"\b(?:o0?|gl_FragColor)\b")


@cache
def dialects() -> list[Dialect]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return msgspec.convert(table["dialect"], list[Dialect])


def dialect_of(text: str) -> Dialect | None:
    """None for a shader that uses afield's own names, or whose comments give all that it needs."""
    # Each of afield's annotations leaves an @.
    code = _COMMENT.sub(lambda found: "@" if found[1] else " ", text.replace("\r", "\n"))
    if _AFIELDS_OWN.search(code) or _is_undeclared("uv", code):
        return None
    has_main = re.search(r"\bmain\s*\(", code) is not None
    if not has_main and _FUNCTION.search(code):
        return None
    unfed = set()
    for kind, names, annotated in _DECLARATION.findall(code):
        unfed |= {
            f"{kind} {name.strip()}" for name in names.split(",")[: -1 if annotated else None]
        }
    bare = _COLOR.search(code) and not re.search(r"#\s*(?:version|include)\b", code)
    for row in dialects():
        if has_main and unfed & {*row.told_by} and (not row.and_by or unfed & {*row.and_by}):
            return row
        if bare and any(_is_undeclared(name, code) for name in row.told_by_using):
            return row
    return None


def _is_undeclared(name: str, code: str) -> bool:
    """Whether its first mention is a use, where a declaration would follow a type or a comma."""
    first = re.search(rf"(?<![\w.]){name}\b", code)
    if first is None:
        return False
    before = code[: first.start()].rstrip()[-200:]
    if before.endswith(","):
        # A comma inside brackets parts a call's arguments.
        statement = re.split(r"[;{}]|\bfor\s*\(", before)[-1]
        return statement.count("(") > statement.count(")") and "#" not in statement
    return not re.search(r"(?<!return)(?<!else)(?<=[\w\]])\Z|#\s*define\s+\w+\(\Z", before)
