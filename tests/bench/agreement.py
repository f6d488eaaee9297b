"""How well each profile agrees with perf's view of the uninstrumented program."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import median

from harness import output_of, print_table, report_of, say
from harness.workloads import REAL_WORKLOADS, compile_ahead

# Amounts of work, against the usual one. Sampling needs a long run; uftrace's report a short one.
CALLTICK_SIZE, EXACT_SIZE, UFTRACE_SIZE = 3, 0.5, 0.1
PERF_SECONDS, SAMPLES_A_SECOND = 2, 10007
UFTRACE_UNITS = {"us": 1e3, "ms": 1e6, "s": 1e9}


def demangled(symbols):
    """Without the suffix of a clone, such as .isra.0 or .cold."""
    text = "".join(f"{symbol.split('.')[0]}\n" for symbol in symbols)
    return output_of("c++filt", input=text).splitlines()


def innermost_function(frames):
    """An intrinsic such as _mm_add_epi16 is an instruction, though DWARF calls it a function."""
    return next((frame for frame in frames if not frame["FileName"].endswith("intrin.h")),
                frames[-1])


def sample_with_perf(bench, workload, variant="fixed", seconds=PERF_SECONDS):
    """{(name, file, line of the definition): samples}"""
    usual_seconds = bench.seconds(workload.command(variant, 1))
    command = workload.command(variant, seconds * bench.size / usual_seconds)
    folder = bench.empty_folder()
    output_of("perf", "record", "-N", "-e", "cpu-clock:u", "-F", SAMPLES_A_SECOND, "-o", "samples",
              *command, cwd=folder)
    lines = output_of("perf", "script", "-i", "samples", "-F", "ip,dso", cwd=folder).splitlines()
    hits = Counter(line.split()[0] for line in lines if line.endswith(f"({command[0]})"))

    answers = output_of("llvm-symbolizer", "--output-style=JSON", "--no-demangle", "-e", command[0],
                        input="".join(f"0x{address}\n" for address in hits))
    frames = [innermost_function(json.loads(line)["Symbol"]) for line in answers.splitlines()]
    names = demangled(frame["FunctionName"] for frame in frames)
    samples = Counter()
    for name, frame, count in zip(names, frames, hits.values()):
        samples[name, Path(frame["StartFileName"]).name, frame["StartLine"]] += count
    return samples


def profile_with_empty_hooks(bench, workload, rows):
    """What a precise sampler makes of the instrumented code."""
    samples = sample_with_perf(bench, workload, "empty-hooks", PERF_SECONDS / 2)
    return truth_by_name({place: count for place, count in samples.items()
                          if not place[0].startswith("__cyg_profile_")}, rows)


def time_against_bare(bench, workload, runs):
    size = CALLTICK_SIZE * bench.size
    bare_seconds = min(bench.seconds(workload.command("bare", size)) for _ in runs)
    return median(sum(self_times(rows).values()) for rows in runs) / 1e9 / bare_seconds


def truth_by_name(samples, rows):
    """DWARF gives some inlined C++ functions no full name; they are found by their place."""
    names = {row["name"] for row in rows}
    at_place = {}
    for row in rows:
        at_place.setdefault((Path(row["file"] or "").name, row["line"]), set()).add(row["name"])
    truth = Counter()
    for (name, file, line), count in samples.items():
        there = at_place.get((file, line), ())
        truth[min(there) if name not in names and len(there) == 1 else name] += count
    return truth


def profile_with_calltick(bench, workload, size, **env):
    folder = bench.empty_folder()
    bench.seconds(workload.command("calltick", size * bench.size), folder, env)
    return report_of(*folder.glob("*.calltick"))


def self_times(rows):
    times = Counter()
    for row in rows:
        times[row["name"]] += row["self_ns"]
    return times


def profile_with_uftrace(bench, workload):
    folder = bench.empty_folder()
    bench.seconds(workload.command("uftrace", UFTRACE_SIZE * bench.size), folder)
    report = output_of("uftrace", "report", "--no-pager", "--demangle=no", "-f", "self", cwd=folder)
    rows = re.findall(r"^\s*([\d.]+) +(us|ms|s) +(\S+)$", report, re.M)
    return self_times({"name": name, "self_ns": float(amount) * UFTRACE_UNITS[unit]}
                      for name, (amount, unit, _) in zip(demangled(r[2] for r in rows), rows))


def shares(amounts):
    total = sum(amounts.values())
    return Counter({name: amount / total for name, amount in amounts.items()})


def agreement(profile, truth):
    return sum((shares(profile) & shares(truth)).values())


def print_differences(workload, rows, truth, limit):
    ours, true = shares(self_times(rows)), shares(truth)
    calls = {row["name"]: row["calls"] for row in rows}
    worst = sorted(ours | true, key=lambda name: -abs(ours[name] - true[name]))[:limit]
    print_table(f"Where calltick and perf differ on {workload.name}",
                ["function", "calls", "perf", "calltick", "difference"],
                [[name if len(name) <= 70 else f"{name[:25]}...{name[-42:]}",
                  f"{calls.get(name, 0):,}", f"{true[name]:.1%}", f"{ours[name]:.1%}",
                  f"{ours[name] - true[name]:+.1%}"] for name in worst])


def measure(bench):
    columns = [c for c in ("default", "exact", "uftrace") if c not in bench.options.without]
    workloads = bench.pick(REAL_WORKLOADS)
    compile_ahead(workloads, ["fixed", "calltick"])

    table = []
    for workload in workloads:
        say(f"sampling {workload.name}")
        runs = [profile_with_calltick(bench, workload, CALLTICK_SIZE) for _ in range(bench.rounds)]
        truth = truth_by_name(sample_with_perf(bench, workload), runs[0])
        figures = [median(agreement(self_times(rows), truth) for rows in runs)]
        if "exact" in columns:
            rows = profile_with_calltick(bench, workload, EXACT_SIZE, CALLTICK_TIMING="exact")
            figures.append(agreement(self_times(rows), truth))
        if "uftrace" in columns:
            figures.append(agreement(profile_with_uftrace(bench, workload), truth))
        figures.append(agreement(profile_with_empty_hooks(bench, workload, runs[0]), truth))
        figures.append(time_against_bare(bench, workload, runs))
        table.append([workload.name, f"{sum(truth.values()):,}", *(f"{f:.2f}" for f in figures)])
        if bench.options.differences:
            print_differences(workload, runs[0], truth, bench.options.differences)
    print_table("Agreement with perf",
                ["workload", "perf samples", *columns, "perf, empty hooks", "total / bare"], table)
