"""Turns the unique symbols of the shared libraries named into weak ones, in place.

The loader keeps one copy of a unique symbol for a whole process, whatever its version. Mesa's LLVM
and PoCL's would share over a hundred variables, and PoCL's would then abort.
"""

import struct
import sys
from pathlib import Path

_DYNAMIC_SYMBOLS, _UNIQUE, _WEAK = 11, 10, 2  # SHT_DYNSYM, STB_GNU_UNIQUE and STB_WEAK


def weaken(path: Path) -> None:
    elf = bytearray(path.read_bytes())
    if elf[:6] != b"\x7fELF\x02\x01":
        sys.exit(f"{path} is not a 64-bit, little-endian ELF file")
    sections, section_size, count = struct.unpack_from("<Q10xHH", elf, 0x28)
    for at in range(sections, sections + count * section_size, section_size):
        kind, start, size, symbol_size = struct.unpack_from("<4xI16xQQ16xQ", elf, at)
        if kind == _DYNAMIC_SYMBOLS:
            for info in range(start + 4, start + size, symbol_size):
                if elf[info] >> 4 == _UNIQUE:
                    elf[info] = _WEAK << 4 | elf[info] & 15
    path.write_bytes(elf)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        weaken(Path(name))
