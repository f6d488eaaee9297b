"""A short, seeded run of the stabs fuzz target. FUZZ_SECONDS asks for a long one."""

import os
import struct
from pathlib import Path

from harness import ROOT, run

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
    glib = run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    run("clang", "-g", "-O1", "-D_GNU_SOURCE", "-fsanitize=fuzzer,address,undefined",
        "-fno-sanitize-recover=all", f"-I{ROOT}/symbolizer", *(ROOT / path for path in SOURCES),
        *glib, "-o", "fuzz")
    Path("corpus").mkdir()
    Path("corpus/big").write_bytes(seed(">"))
    Path("corpus/little").write_bytes(seed("<"))
    seconds = os.environ.get("FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", "-runs=20000"]
    log = run("./fuzz", *length, "-timeout=10", "-rss_limit_mb=1024", "corpus", timeout=None).stderr
    print(log[-300:])
    assert "\nDone " in log
