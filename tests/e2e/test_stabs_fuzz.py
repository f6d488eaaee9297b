"""A short, seeded run of the stabs fuzz target. FUZZ_SECONDS asks for a long one."""

import struct

from fuzzing import fuzz

SOURCES = ["tests/fuzz/stabs.c", "symbolizer/symbols/stabs.c", "symbolizer/symbols/range_map.c",
           "symbolizer/symbols/source_path.c", "symbolizer/base/error.c", "symbolizer/base/text.c"]
RECORDS = [(0x00, b"", 0, 70), (0x64, b"Work:a/", 0, 0), (0x64, b"src//b.c", 0, 0),
           (0x24, b"f:F1", 0, 16), (0x44, b"", 65535, 0), (0x44, b"", 1, 4), (0x84, b":c.h", 0, 0),
           (0x44, b"", 9, 2), (0x24, b"", 0, 32), (0x24, b"g:f1", 7, 8), (0x64, b"", 0, 48)]


def seed(order):
    strings, records = b"\0", b""
    for kind, text, line, value in RECORDS:
        records += struct.pack(f"{order}IBxHI", len(strings), kind, line, value)
        strings += text + b"\0"
    return struct.pack(f"{order}BH", order == ">", len(strings)) + strings + records


def test_no_input_upsets_the_stabs_reader():
    fuzz(SOURCES, [seed(">"), seed("<")], runs=20000)
