"""What sampling lines costs, how well it agrees with perf, and how fast annotate is."""

import json
from collections import Counter
from pathlib import Path

from agreement import agreement, sample_with_perf, self_times, truth_by_name
from harness import CALLTICK, output_of, print_table, report_of, say
from harness.workloads import REAL_WORKLOADS, compile_ahead

WORKLOADS = ("duktape-objects", "stb-jpeg", "json")
SECONDS, SAMPLES_A_SECOND = 4, 3989
SAMPLED = {"CALLTICK_LINES": "1"}


def perf_lines(folder, program):
    """{(file, line): samples} of the program's own instructions. The runtime has no lines."""
    rows = output_of("perf", "script", "-i", "samples", "-F", "ip,dso", "--show-mmap-events",
                     cwd=folder).splitlines()
    mapping = next(row for row in rows if "MMAP" in row and row.endswith(f"r-xp {program}"))
    start, _, offset = mapping.split("[")[1].replace("(", " ").replace(") @", "").split()[:3]
    bias = int(start, 16) - int(offset, 16)
    hits = Counter(int(row.split()[0], 16) - bias for row in rows if row.endswith(f"({program})"))
    answers = output_of("llvm-symbolizer", "--output-style=JSON", "-e", program,
                        input="".join(f"{address:#x}\n" for address in hits))
    samples = Counter()
    for answer, count in zip(answers.splitlines(), hits.values()):
        frame = json.loads(answer)["Symbol"][0]
        if frame["Line"]:
            samples[Path(frame["FileName"]).name, frame["Line"]] += count
    return samples


def our_lines(trace):
    times = Counter()
    for row in json.loads(output_of(CALLTICK, "lines", "--format", "json", trace))["lines"]:
        times[Path(row["file"]).name, row["line"]] += row["self_ns"] - row["library_ns"]
    return times


def annotate_ratio(bench, folder, trace, program):
    """Both print source and instructions, of the function with the most samples."""
    rows = output_of("perf", "report", "-i", "samples", "--stdio", "-q", "--sort", "sym", "--dsos",
                     program.name, cwd=folder).splitlines()
    named = {row["name"].split("(")[0] for row in report_of(trace)}
    name = next(name for row in rows if (name := row.partition("[.] ")[2].strip()) in named)
    times = bench.best_of({
        "ours": lambda: bench.seconds([CALLTICK, "annotate", "--asm", name, trace], folder),
        "perf": lambda: bench.seconds(["perf", "annotate", "-i", "samples", "--stdio", name],
                                      folder)})
    return times["perf"] / times["ours"]


def measure_workload(bench, workload):
    brief = workload.command("calltick", bench.size)
    times = bench.best_of({"plain": lambda: bench.seconds(brief),
                           "sampled": lambda: bench.seconds(brief, env=SAMPLED)})
    command = workload.command("calltick", SECONDS * bench.size ** 2 / times["plain"])
    folder = bench.empty_folder()
    bench.seconds(["perf", "record", "-q", "-N", "-e", "cpu-clock:u", "-F", SAMPLES_A_SECOND, "-o",
                   "samples", *command], folder, SAMPLED)
    (trace,) = folder.glob("*.calltick")
    by_line = agreement(our_lines(trace), perf_lines(folder, command[0]))
    faster = annotate_ratio(bench, folder, trace, command[0])

    rows = [row for row in report_of(trace) if not row["name"].startswith("[")]
    truth = truth_by_name(sample_with_perf(bench, workload), rows)
    return [workload.name, f"{times['sampled'] / times['plain'] - 1:+.1%}", f"{by_line:.2f}",
            f"{agreement(self_times(rows), truth):.2f}", f"{faster:.1f}"]


def measure(bench):
    workloads = [workload for workload in bench.pick(REAL_WORKLOADS)
                 if bench.options.only or workload.name in WORKLOADS]
    compile_ahead(workloads, ["fixed", "calltick"])
    table = []
    for workload in workloads:
        say(f"sampling the lines of {workload.name}")
        table.append(measure_workload(bench, workload))
    print_table("Lines", ["workload", "added time", "lines agree", "functions agree",
                          "perf annotate / annotate"], table)
