"""Puts Oclgrind's reports in the user's terms: their lines, their arguments, their work-items."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from afield._engine import _Launch as Launch
from afield._engine import _NanFinding as NanFinding
from afield._engine import _Operand as Operand
from afield.check.log import LogMessage, reports
from afield.platform.paths import within
from afield.protocol.reports import Finding, SourcePlace

#: An address is a buffer's number, and then an offset of this many bits.
_OFFSET_BITS = 48
#: The first four bits of the address that simulated.cl makes of a pixel outside its image.
_PIXEL_MARK = 0xF
#: The same for a NaN that is written to an image of whole numbers.
_NAN_MARK = 0xE
_SPACE = r"(\w+) memory address 0x(\w+)"


@dataclass
class _Meaning:
    kind: str
    text: str
    argument: str | None = None
    item: Sequence[int] | None = None


@dataclass
class Findings:
    root: str
    #: Repeats of a mistake at one place are merged into the first.
    found: dict[tuple[object, ...], Finding] = field(default_factory=dict)

    def add(self, launch: Launch) -> None:
        for report in sorted(reports(launch.log().decode(errors="replace")), key=_nan_order):
            if report.kernel != launch.kernel:
                continue
            places = [self._place(launch, line) for line in report.lines or [0]]
            meaning = self._explain(launch, report, places)
            doubted = [
                operand.name
                for operand in launch.operands
                if operand.incomplete
                and not (operand.writable and operand.name == meaning.argument)
            ]
            sampled = launch.groupsRun() < launch.groups()
            if (doubted or sampled) and _is_library(places[0][0]):
                continue  # these kernels are sound only if the steps before them ran whole
            key = (launch.box, launch.kernel, meaning.kind, meaning.argument, frozenset(places))
            if key in self.found:
                self.found[key].count += 1
                continue
            text = f"kernel {launch.kernel}: {meaning.text}"
            if doubted:
                text += f". Sampling left '{doubted[0]}' partly written, so confirm with --full"
            self.found[key] = Finding(
                *places[0],
                message=text,
                kind=meaning.kind,
                box=launch.box,
                kernel=launch.kernel,
                argument=meaning.argument,
                work_item=None if meaning.item is None else list(meaning.item),
                launched_at=SourcePlace(*self._own(launch.caller())),
            )

    def add_nan(self, nan: NanFinding, sampled: bool) -> None:
        """`sampled` says that some launch has left its output partly written."""
        doubt = ". Sampling may have caused it, so confirm with --full"
        self.found["nan", nan.where()] = Finding(
            *self._own(nan.where()),
            message=nan.message + (doubt if sampled and not nan.kernel else ""),
            kind="nan",
            box=nan.box,
            kernel=nan.kernel,
            argument=nan.argument or None,
            work_item=None,
            launched_at=SourcePlace(*self._own(nan.caller())),
        )

    def listed(self) -> list[Finding]:
        """A read out of bounds gives any bits, so a NaN that follows one is no second mistake."""
        found = self.found.values()
        strayed = {(it.box, it.kernel) for it in found if it.kind == "read"}
        return [it for it in found if it.kind != "nan" or (it.box, it.kernel) not in strayed]

    def _own(self, place: tuple[str, int]) -> tuple[str, int]:
        if place[0] == "<frozen runpy>":  # a lone box has no line of Python
            return "", 0
        return within(place[0], self.root), place[1]

    def _place(self, launch: Launch, line: int) -> tuple[str, int]:
        """The kernel's own first line stands in for one that the compiler lost."""
        place = launch.locate(line)
        return self._own(place if place[0] else launch.where())

    def _explain(
        self, launch: Launch, report: LogMessage, places: list[tuple[str, int]]
    ) -> _Meaning:
        headline = report.headline
        if race := re.match(rf"(Read|Write)-write data race at {_SPACE}", headline):
            return _race(launch, report, race, places)
        item = launch.workItem(report.items[0]) if report.items else None
        who = "a work-group" if item is None else f"work-item {_ids(launch, item)}"
        if access := re.match(rf"Invalid (read|write) of size (\d+) at {_SPACE}", headline):
            kind, size, space, address = access.groups()
            if _nan_order(report) and (pixel := _pixel_at(launch, report, kind, int(address, 16))):
                return _Meaning("nan", f"{who} writes a NaN to {pixel[0]}", pixel[1], item)
            what, argument = _outside(launch, report, kind, int(size), space, int(address, 16))
            return _Meaning(kind, f"{kind} out of bounds: {who} {kind}s {what}", argument, item)
        if index := re.match(r"Index \((-?\d+)\) exceeds static array size \((\d+)\)", headline):
            kind = "write" if re.search(r"^\t +store ", report.details, re.MULTILINE) else "read"
            name = _array_name(report)
            what = f"element {index[1]} of {_quoted(name, 'an array')}, which has {index[2]}"
            return _Meaning(kind, f"{kind} out of bounds: {who} {kind}s {what}", name, item)
        if "divergence" in headline:
            thing = "barrier" if "barrier" in headline else "copy"
            if some := re.search(r"Only (\d+) out of (\d+)", report.details):
                group = _ids(launch, launch.group(report.groups[0]))
                how = f"only {some[1]} of the {some[2]} work-items of group {group} reach it"
            else:
                how = f"{who} is here, while others of its group are at {_other(places)}"
            return _Meaning("barrier", f"divergent {thing}: {how}", None, item)
        if headline.startswith("OCLGRIND FATAL ERROR"):
            cause = headline.partition("\n")[2]
            return _Meaning("unsupported", f"Oclgrind cannot simulate this: {cause}", None, item)
        return _Meaning("other", f"{who}: {headline}", None, item)


def _is_library(file: str) -> bool:
    return os.path.isabs(file) and os.path.dirname(file).endswith("/kernels/compute")


def _ids(launch: Launch, ids: Sequence[int]) -> str:
    used = ", ".join(map(str, ids[: launch.dimensions()]))
    return used if launch.dimensions() == 1 else f"({used})"


def _quoted(name: str | None, otherwise: str) -> str:
    return f"'{name}'" if name else otherwise


def _other(places: list[tuple[str, int]]) -> str:
    (file, _), (other_file, line) = places[0], places[-1]
    return f"line {line}" if other_file == file else f"{other_file}:{line}"


def _buffer_at(launch: Launch, address: int) -> tuple[Operand, int] | None:
    """The buffer whose start is nearest, and the offset from that."""
    near = [
        (operand, address - operand.address)
        for operand in launch.operands
        if operand.address and abs(address - operand.address) < 1 << (_OFFSET_BITS - 1)
    ]
    # Sub-buffers of one buffer lie side by side.
    return min(near, key=lambda at: max(0, -at[1], at[1] - at[0].bytes + 1), default=None)


def _array_name(report: LogMessage) -> str | None:
    """The name of a local or private array, if the source lines leave no doubt of it."""
    texts = re.findall(r"^\tAt line .*\n\t(.*)", report.details, re.MULTILINE)
    names = [set(re.findall(r"(\w+)\s*\[", text)) for text in texts]
    common = set.intersection(*names) if names else set()
    if len(common) > 1 and re.search(r"^\t +store ", report.details, re.MULTILINE):
        common &= set(re.findall(r"(\w+)\s*\[[^=;]*\]\s*[-+*/|&^]?=(?!=)", " ".join(texts)))
    return common.pop() if len(common) == 1 else None


def _element(operand: Operand, offset: int) -> str:
    if operand.elementSize:
        return f"element {offset // operand.elementSize} of '{operand.name}'"
    return f"byte {offset} of '{operand.name}'"


def _outside(
    launch: Launch, report: LogMessage, kind: str, size: int, space: str, address: int
) -> tuple[str, str | None]:
    """What was accessed, in words, and the argument's name."""
    if space not in ("global", "constant"):
        name = _array_name(report)
        return f"outside {_quoted(name, 'an array')}, in {space} memory", name
    if found := _buffer_at(launch, address):
        operand, offset = found
        unit = operand.elementSize or 1
        last = offset if offset < 0 or offset >= operand.bytes else offset + size - 1
        return f"{_element(operand, last)}, which has {operand.bytes // unit}", operand.name
    if address >> 60 == _PIXEL_MARK and (pixel := _pixel_at(launch, report, kind, address)):
        return pixel
    name = _array_name(report)
    return f"outside {_quoted(name, 'every buffer')}, in {space} memory", name


def _nan_order(report: LogMessage) -> tuple[int, ...]:
    """The row and column of a NaN, so that the first pixel is told. Empty for other reports."""
    found = re.match(rf"Invalid write of size 1 at {_SPACE}", report.headline)
    address = int(found[2], 16) if found else 0
    return (address >> 30 & 0x7FFF, address >> 45 & 0x7FFF) if address >> 60 == _NAN_MARK else ()


def _pixel_at(
    launch: Launch, report: LogMessage, kind: str, address: int
) -> tuple[str, str] | None:
    """The pixel that a marked address stands for, in words, and its image's name."""
    x, y, width, height = (address >> shift & 0x7FFF for shift in (45, 30, 15, 0))
    images = [
        operand.name
        for operand in launch.operands
        if (operand.width, operand.height, operand.writable) == (width, height, kind == "write")
    ]
    if not images:
        return None
    name = next((n for n in images if re.search(rf"\b{n}\b", report.details)), images[0])
    x, y = ((number ^ 0x4000) - 0x4000 for number in (x, y))
    return f"pixel ({x}, {y}) of '{name}', which is {width}x{height}", name


def _race(
    launch: Launch, report: LogMessage, race: re.Match[str], places: list[tuple[str, int]]
) -> _Meaning:
    first, space, address = race.groups()
    items = [launch.racer(item) for item in report.items]
    names = [f"work-item {_ids(launch, item)}" for item in items] + ["a work-group's copy"] * 2
    written = [operand for operand in launch.operands if operand.width and operand.writable]
    name: str | None
    if space == "global" and (found := _buffer_at(launch, int(address, 16))):
        name, what = found[0].name, _element(*found)
    elif space == "global" and written:
        named = (image.name for image in written if re.search(rf"\b{image.name}\b", report.details))
        name = next(named, written[0].name)
        what = f"the same pixel of '{name}'"
    elif variable := re.search(rf"@{launch.kernel}\.(\w+)", report.details):
        name = variable[1]
        what = f"'{name}', in {space} memory"
    else:
        name = _array_name(report)
        what = f"the same element of {_quoted(name, 'an array')}, in {space} memory"
    where = "" if places[0] == places[-1] else f" (at {_other(places)})"
    verb = "both write" if first == "Write" else "read and write"
    text = f"{first.lower()}-write race: {names[0]} and {names[1]}{where} {verb} {what}"
    return _Meaning("race", text, name, items[0] if items else None)
