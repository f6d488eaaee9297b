"""Builds and runs a target of tests/fuzz/: briefly and seeded, or for FUZZ_SECONDS."""

import os
from pathlib import Path

from harness import ROOT, run


def fuzz(sources, seeds, runs):
    glib = run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    seconds = os.environ.get("FUZZ_SECONDS")
    run("clang", "-g", "-O1" if seconds else "-O0", "-D_GNU_SOURCE",
        "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", f"-I{ROOT}/symbolizer",
        f"-I{ROOT}/runtime", *(ROOT / path for path in sources), *glib, "-o", "fuzz")
    Path("corpus").mkdir()
    for number, seed in enumerate(seeds):
        Path(f"corpus/{number}").write_bytes(seed)
    length = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={runs}"]
    log = run("./fuzz", *length, "-timeout=10", "-rss_limit_mb=1024", "corpus", timeout=None,
              env={"G_SLICE": "always-malloc"}).stderr
    print(log[-300:])
    assert "\nDone " in log
