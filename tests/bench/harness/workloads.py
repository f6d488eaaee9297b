"""The programs that are measured, and how each is built for each profiler.

One instrumented object serves calltick, the clock floor and uftrace, so only the hooks differ.
"""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from os import cpu_count
from pathlib import Path
from typing import Callable

from . import CACHE, CALLTICK, ROOT, cached, output_of

SOURCES = ROOT / "tests/bench/workloads"
DUKTAPE = Path("/usr/share/duktape")


@dataclass(frozen=True)
class Program:
    name: str
    sources: tuple
    compiler: str = "gcc"
    flag_options: tuple = ()


@cache
def _flag(program):
    return output_of(CALLTICK, "flag", *program.flag_options).strip()


def _compile(program, source, kind):
    option = {"bare": [], "gprof": ["-pg"], "hooked": [_flag(program)]}[kind]
    command = [program.compiler, "-O2", "-g", f"-I{DUKTAPE}", *option, "-c", source]
    return cached(f"{source.stem}-{kind}.o", command, lambda path: output_of(*command, "-o", path))


def _kind_of_code(variant):
    return {"bare": "bare", "fixed": "bare", "gprof": "gprof"}.get(variant, "hooked")


@cache
def executable(program, variant):
    """Variants: bare, fixed (bare, not PIE), calltick, floor, empty-hooks, uftrace, gprof."""
    objects = [_compile(program, source, _kind_of_code(variant)) for source in program.sources]
    if variant == "floor":
        objects.append(_compile(EMPTY, SOURCES / "clock_floor.c", "bare"))
    if variant == "empty-hooks":
        objects.append(_compile(EMPTY, SOURCES / "empty_hooks.c", "bare"))
    options = {"fixed": ["-no-pie"], "empty-hooks": ["-no-pie"],
               "calltick": [_flag(program)], "gprof": ["-pg"]}
    path = CACHE / f"{program.name}-{variant}"
    output_of(program.compiler, *options.get(variant, []), *objects, "-lm", "-o", path)
    return path


def compile_ahead(workloads, variants):
    """Compiles on every core what `executable` would compile on one."""
    jobs = {(workload.program, source, _kind_of_code(variant))
            for workload in workloads for source in workload.program.sources
            for variant in variants}
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(lambda job: _compile(*job), jobs))


@dataclass(frozen=True)
class Workload:
    name: str
    program: Program
    repeats: float  # For about 50 million calls.
    input: Callable = None  # Gives the path of the file to work on.

    def command(self, variant, size):
        """Runs `size` times the usual work. uftrace leaves its data in uftrace.data."""
        recorder = ["uftrace", "record", "--no-libcall", "--no-event"]
        return [*(recorder if variant == "uftrace" else []), executable(self.program, variant),
                *([self.input()] if self.input else []), max(1, round(self.repeats * size))]


def _image(name):
    def draw(path):
        output_of(executable(Program("draw", (SOURCES / "draw_image.c",)), "bare"), path)
    return lambda: cached(name, [SOURCES / "draw_image.c"], draw)


def _document():
    def write(path):
        pick = random.Random(1)
        words = ["".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=pick.randint(3, 12)))
                 for _ in range(200)]
        path.write_text(json.dumps([
            {"id": i, "name": " ".join(pick.sample(words, 3)), "active": pick.random() < 0.5,
             "tags": pick.sample(words, pick.randint(0, 5)),
             "place": {"x": pick.uniform(-180, 180), "y": pick.uniform(-90, 90)},
             "counts": [pick.randrange(10**6) for _ in range(6)]} for i in range(200)], indent=1))
    return cached("document.json", [], write)


def _script(name, repeats):
    return Workload(f"duktape-{name}", RUN_JS, repeats, lambda: SOURCES / f"{name}.js")


EMPTY = Program("empty", (SOURCES / "empty.c",))
RUN_JS = Program("duktape", (DUKTAPE / "duktape.c", ROOT / "tools/example/run_js.c"))
STB = Program("stb", (SOURCES / "decode_image.c",), flag_options=("--all",))
JSON = Program("json", (SOURCES / "json.cpp",), "g++", ("--all",))

EMPTY_FUNCTION = Workload("empty", EMPTY, 50e6)
REAL_WORKLOADS = [
    _script("calls", 52),
    _script("objects", 104),
    _script("strings", 68),
    _script("numbers", 84),
    Workload("stb-png", STB, 16, _image("image.png")),
    Workload("stb-jpeg", STB, 368, _image("image.jpg")),
    Workload("json", JSON, 18, _document),
]
WORKLOADS = [EMPTY_FUNCTION, *REAL_WORKLOADS]
