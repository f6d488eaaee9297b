"""Each way to get calltick ends in a true profile. Nothing is installed outside the test."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, ROOT, Program, run

pytestmark = pytest.mark.target_side

CALLS = {"main": 1, "work()": 2, "leaf(int)": 4}  # None in the standard library, or in the pause.


@pytest.fixture(scope="session")
def packages(once):
    return once("packages", lambda folder: run(
        "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder))


@pytest.fixture(scope="session")
def moved(once):
    """An installed prefix that is no longer where it was put."""
    def install(folder):
        run("cmake", "--install", BUILD, "--prefix", folder / "first")
        (folder / "first").rename(folder / "a café")
    return once("moved", install) / "a café"


def profile_with(prefix):
    shutil.copy(PROGRAMS / "fib.c", ".")
    done = run("sh", "-ec", "gcc -O2 -g $(calltick flag) fib.c -o fib; ./fib 10 >/dev/null;"
               "calltick report --format csv --columns name,calls --sort calls",
               env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"})
    assert done.stdout.split()[1:] == ["fib,177", "main,1"]
    assert shutil.which("calltick", path=prefix / "bin")


def check_consumer(*options, toolchain="gcc"):
    folder = Path("a build" if toolchain == "gcc" else "build").absolute()
    run("cmake", "-S", PROGRAMS / "consumer", "-B", folder, "-G", "Ninja", *options,
        env={"XDG_CACHE_HOME": Path("cache").absolute(), "TMPDIR": Path.cwd()})
    shutil.rmtree("cache", ignore_errors=True)
    run("cmake", "--build", folder)
    assert Program(folder / "profiled", toolchain).run().trace.calls == CALLS
    assert Program(folder / "by_library", toolchain).run().trace.calls == {
        "work()": 3, "leaf(int)": 6}
    assert Program(folder / "bare", toolchain).run().traces == []


def test_an_installation_can_be_moved(moved):
    profile_with(moved)
    for path in moved.rglob("*"):
        if path.suffix in (".cmake", ".pc", ".1", ".in"):
            assert str(BUILD) not in path.read_text() and str(ROOT) not in path.read_text()


def test_the_debian_package_installs(packages):
    (package,) = packages.glob("*.deb")
    root = Path("root").absolute()
    (root / "var/lib/dpkg").mkdir(parents=True)
    # What --install adds is a run of ldconfig, which this root does not have.
    run("dpkg", f"--root={root}", "--log=/dev/null", "--force-not-root,bad-path", "--unpack",
        package)
    profile_with(root / "usr")
    needs = run("dpkg-deb", "--field", package, "Depends").stdout.strip()
    assert "libglib2.0" in needs
    run("dpkg-checkbuilddeps", "-I", "-d", needs, "/dev/null")
    for path in ("man/man1/calltick.1.gz", "zsh/vendor-completions/_calltick",
                 "bash-completion/completions/calltick", "doc/calltick/docs/installing.md"):
        assert (root / "usr/share" / path).stat().st_size > 0


def test_the_tarball_works_wherever_it_is_unpacked(packages):
    (tarball,) = packages.glob("*.tar.gz")
    run("tar", "-xf", tarball, "--strip-components=1")
    profile_with(Path.cwd())


@pytest.mark.parametrize("toolchain, compiler", [("gcc", "g++"),
                                                 ("aarch64", "aarch64-linux-gnu-g++")])
def test_find_package_gives_the_flag_as_a_target(moved, toolchain, compiler):
    check_consumer(f"-DCMAKE_PREFIX_PATH={moved}", f"-DCMAKE_CXX_COMPILER={compiler}",
                   toolchain=toolchain)


def test_fetch_content_needs_none_of_the_commands_libraries():
    for name in ("runtime", "symbolizer", "toolchain", "tools"):
        shutil.copytree(ROOT / name, Path("origin", name))
    shutil.copy(ROOT / "CMakeLists.txt", "origin")
    for command in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m all"):
        run("git", "-C", "origin", *command.split(), env={"GIT_CONFIG_GLOBAL": "/dev/null"})
    check_consumer(f"-DURL=file://{Path('origin').absolute()}",
                   "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON")


def test_pkg_config_gives_the_hooks_and_the_runtime(moved, build):
    words = run("pkg-config", "--cflags", "--libs", "calltick", encoding="latin-1",
                env={"PKG_CONFIG_PATH": moved / "lib/pkgconfig"}).stdout
    program = build("fib.c", profiled=False,
                    libs=[os.fsdecode(word.encode("latin-1")) for word in shlex.split(words)])
    assert program.run(10).trace.calls == {"main": 1, "fib": 177}
