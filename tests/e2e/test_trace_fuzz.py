"""A short, seeded run of the trace fuzz target. FUZZ_SECONDS asks for a long one."""

from fuzzing import fuzz
from harness import ROOT
from made_timelines import two_threads
from trace_writer import example, misused_regions, sampled

PATTERNS = ["tests/fuzz/trace.c", "symbolizer/base/*.c", "symbolizer/trace/*.c",
            "symbolizer/profile/*.c", "symbolizer/symbols/short_name.c",
            "symbolizer/symbols/name_parts.c", "symbolizer/symbols/source_path.c",
            "symbolizer/symbols/windows_path.c"]


def test_no_input_upsets_the_reader_or_the_model():
    sources = [path for pattern in PATTERNS for path in ROOT.glob(pattern)
               if path.name != "liveness.c"]
    examples = (example, misused_regions, sampled, two_threads)
    fuzz(sources, [make(order).bytes() for make in examples for order in "<>"], runs=3000)
