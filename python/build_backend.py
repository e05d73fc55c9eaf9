"""What pip calls to build the package: make builds the library, hatchling packs it, and auditwheel adds what it needs.

A library is bundled only with its licence, which is taken from its Debian package. Where that cannot be done, as under
conda, nothing is bundled, and the wheel is tagged for this machine alone.
"""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import hatchling.build
from hatchling.build import build_editable, build_sdist
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

__all__ = ["build_editable", "build_sdist", "build_wheel"]

LIBRARY = "build/python/vocabc/libvocabc.so"
COMPILING = re.compile(r"  (CC|CXX) ")  # as the Makefile announces a file
ON_EVERY_LINUX = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so")  # so auditwheel leaves them out


def show_on_terminal(line: str) -> None:
    """In place of the last. pip hides a build's output, and would be silent for minutes."""
    with contextlib.suppress(OSError), open("/dev/tty", "w") as terminal:
        terminal.write(f"\r{line}\x1b[K")


def make_library() -> None:
    environment = {name: value for name, value in os.environ.items() if name != "MAKEFLAGS"}
    if status := subprocess.run(["tools/setup", "build", "--only-check"], env=environment).returncode:
        sys.exit(status)  # a traceback would bury what it said
    command = ["make", f"-j{len(os.sched_getaffinity(0))}", "package"]
    planned = subprocess.run([*command, "--dry-run"], env=environment, capture_output=True, text=True).stdout
    n_files, n_begun = len(COMPILING.findall(planned)), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as make:
        for line in make.stdout or ():
            print(line, end="", flush=True)
            if COMPILING.match(line):
                n_begun += 1
                show_on_terminal(f"  Compiling vocabc: file {n_begun} of {n_files}")
    show_on_terminal("")
    if make.returncode:
        sys.exit(make.returncode)


def debian_licence(library: Path) -> Path | None:
    """Debian knows some libraries as /lib/..., though that is a link into /usr."""
    if not shutil.which("dpkg-query") or library.parts[1:3] != ("usr", "lib"):
        return None
    pattern = f"*{str(library).removeprefix('/usr')}"
    owner = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True).stdout.partition(":")[0]
    licence = Path("/usr/share/doc", owner, "copyright")
    return licence if owner and licence.exists() else None


@functools.cache
def licences() -> dict[str, str] | None:
    """Each file, and its name in the wheel. None unless every library has one."""
    needed = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", LIBRARY], text=True))
    files = {}
    for library in (Path(path).resolve() for path in needed if not ON_EVERY_LINUX.match(Path(path).name)):
        if not (licence := debian_licence(library)):
            return None
        files[str(licence)] = f"vocabc/licenses/{licence.parent.name}.txt"
        for cited in map(Path, re.findall(r"/usr/share/common-licenses/[\w.-]*\w", licence.read_text("utf-8"))):
            if cited.exists():
                files[str(cited)] = f"vocabc/licenses/common/{cited.name}.txt"
    return files


class AddLibrary(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        make_library()
        if version == "editable":
            return
        build_data["force_include"] |= {LIBRARY: "vocabc/libvocabc.so", **(licences() or {})}
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, hatchling.build.build_wheel(scratch, config_settings, metadata_directory))
        if licences() is None:
            print("No licence was found for some library, so none is bundled: this wheel runs only here.")
        else:
            repair = ["auditwheel", "repair", "--strip", "--wheel-dir", f"{scratch}/whole", str(wheel)]
            subprocess.run([sys.executable, "-m", *repair], check=True)
            (wheel,) = Path(scratch, "whole").iterdir()
        shutil.copy(wheel, wheel_directory)
        return wheel.name
