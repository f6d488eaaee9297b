"""The time that each profiler adds to a run."""

from functools import partial

from harness import print_table, report_of, say
from harness.workloads import WORKLOADS, compile_ahead

# A column's name: the variant of the program, and its environment.
COLUMNS = {
    "bare": ("bare", {}),
    "default": ("calltick", {}),
    "exact": ("calltick", {"CALLTICK_TIMING": "exact"}),
    "floor": ("floor", {}),
    "uftrace": ("uftrace", {}),
    "gprof": ("gprof", {}),
}
RATIOS = [("default", "floor"), ("exact", "floor"), ("default", "uftrace"), ("default", "gprof")]


def count_calls(bench, workload):
    folder = bench.empty_folder()
    bench.seconds(workload.command("calltick", bench.size), folder)
    return sum(row["calls"] for row in report_of(*folder.glob("*.calltick")))


def measure(bench):
    columns = {name: how for name, how in COLUMNS.items() if name not in bench.options.without}
    ratios = [pair for pair in RATIOS if set(pair) <= set(columns)]
    workloads = bench.pick(WORKLOADS)
    compile_ahead(workloads, [variant for variant, _ in columns.values()])

    added_rows, ratio_rows = [], []
    for workload in workloads:
        say(f"timing {workload.name}")
        calls = count_calls(bench, workload)
        best = bench.best_of({
            name: partial(bench.seconds, workload.command(variant, bench.size), env=env)
            for name, (variant, env) in columns.items()})
        added = {name: best[name] - best["bare"] for name in columns if name != "bare"}
        added_rows.append([workload.name, f"{calls / 1e6:.0f} M", f"{best['bare'] * 1e3:.0f} ms",
                           *(f"{seconds * 1e9 / calls:.2f}" for seconds in added.values())])
        ratio_rows.append([workload.name, *(f"{added[a] / added[b]:.3f}" for a, b in ratios)])

    print_table("Added time, in nanoseconds a call",
                ["workload", "calls", "bare run", *list(columns)[1:]], added_rows)
    print_table("Added time, as a share of what a peer adds",
                ["workload", *(f"{a} / {b}" for a, b in ratios)], ratio_rows)
