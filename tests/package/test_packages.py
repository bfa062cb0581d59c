"""The packages and the installed libraries, used outside the checkout. `make test-package` runs these."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conftest import BUILD, ROOT, Program

DATA = ROOT / "examples" / "data"
FOUNDING_JOBS = [
    ("top", "--per", "year", "--one-per", "day", "--from", "1949", "--to", "1955", "temperatures.txt"),
    ("stats", "--per", "15m", "--stat", "mean", "speeds.csv"),
]
USES_THE_CORE = """
#include <keyfold/keyfold.h>
int main(void) {
    const char *paths[] = {"speeds.csv"};
    kf_report report;
    return kf_stats(&(kf_stats_options){}, &(kf_settings){.input.paths = {paths, 1}}, &report);
}
"""


def run(*command: object, cwd: Path | None = None) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package(pattern: str) -> Path:
    [path] = (BUILD / "packages").glob(pattern)
    return path


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def elsewhere(tmp_path: Path) -> Path:
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    for source in (ROOT / "examples" / "hottest.c", Path(__file__).with_name("CMakeLists.txt")):
        shutil.copy(source, tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def prefix(tmp_path_factory) -> Path:
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def check_founding_jobs(packaged: Path, keyfold: Program, folder: Path) -> None:
    for job in FOUNDING_JOBS:
        wanted = keyfold.ok(*job, cwd=DATA).stdout
        assert wanted.count("\n") > 70
        assert Program(packaged).ok(*job, cwd=folder).stdout == wanted


def check_hottest(built: Path, example, folder: Path) -> None:
    Program(built).ok("temperatures.txt", "-o", "got", cwd=folder)
    example("hottest").ok("temperatures.txt", "-o", "wanted", cwd=folder)
    assert files_in(folder / "got") == files_in(folder / "wanted")
    assert (folder / "got" / "part-r-00000").stat().st_size > 0


def test_deb_runs_the_founding_jobs(keyfold, elsewhere):
    run("dpkg-deb", "--extract", package("*.deb"), elsewhere / "root")
    check_founding_jobs(elsewhere / "root/usr/bin/keyfold", keyfold, elsewhere)


def test_deb_depends_on_what_it_uses():
    depends = run("dpkg-deb", "--field", package("*.deb"), "Depends")
    for name in ("libc6", "libisal", "libzstd", "libbz2", "liblzma", "libutf8proc", "libgmp", "tzdata"):
        assert name in depends
    run("apt-get", "install", "--simulate", "--no-install-recommends", package("*.deb"))


def test_tarball_runs_the_founding_jobs_on_its_own_libraries(keyfold, elsewhere):
    run("tar", "-xf", package("*.tar.gz"), cwd=elsewhere)
    [command] = elsewhere.glob("keyfold-*/bin/keyfold")
    check_founding_jobs(command, keyfold, elsewhere)
    bundle = command.parent.parent
    loaded = run(bundle / "lib/ld.so", "--library-path", bundle / "lib", "--list", bundle / "libexec/keyfold")
    assert {Path(path).parent for path in re.findall(r"=> (\S+)", loaded)} == {bundle / "lib"}


def test_install_has_the_manual_and_the_completions(prefix):
    for name in (
        "man/man1/keyfold.1",
        "bash-completion/completions/keyfold",
        "zsh/site-functions/_keyfold",
        "fish/vendor_completions.d/keyfold.fish",
    ):
        assert "grid" in (prefix / "share" / name).read_text()


def test_shared_library_exports_exactly_the_public_api(prefix):
    [library] = prefix.glob("lib*/**/libkeyfold.so")
    headers = "".join(path.read_text() for path in (prefix / "include/keyfold").iterdir() if path.name != "main.h")
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert set(exported) == set(re.findall(r"^KF_API [^(]*?(kf_\w+)\(", headers, re.MULTILINE))


def test_pkg_config(prefix, keyfold, example, elsewhere):
    [folder] = prefix.glob("lib*/**/pkgconfig")

    def flags(name: str) -> list[str]:
        return run("pkg-config", "--cflags", "--libs", folder / f"{name}.pc").split()

    run("cc", "-std=c23", "hottest.c", "-o", "hottest", *flags("keyfold-main"), cwd=elsewhere)
    check_hottest(elsewhere / "hottest", example, elsewhere)
    (elsewhere / "core.c").write_text(USES_THE_CORE)
    run("cc", "-std=c23", "core.c", "-o", "core", *flags("keyfold"), f"-Wl,-rpath,{folder.parent}", cwd=elsewhere)
    assert run("./core", cwd=elsewhere) == keyfold.ok("stats", "speeds.csv", cwd=DATA).stdout


def build_consumer(folder: Path, *flags: str) -> Path:
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *flags)
    run("cmake", "--build", folder / "build", "--target", "hottest")
    return folder / "build" / "hottest"


def test_find_package(prefix, example, elsewhere):
    check_hottest(build_consumer(elsewhere, f"-DCMAKE_PREFIX_PATH={prefix}"), example, elsewhere)


def test_fetch_content(example, elsewhere):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    built = build_consumer(elsewhere, f"-DKEYFOLD_URL={ROOT.as_uri()}", f"-DKEYFOLD_COMMIT={commit}")
    check_hottest(built, example, elsewhere)
