"""Set vocalorg up in .venv beside this file, and run it.

python3 start.py [ARGUMENTS]   opens the window, or runs a command
python3 start.py --test        runs the tests
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from ctypes.util import find_library
from pathlib import Path

HERE = Path(__file__).resolve().parent
PYTHON = HERE / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# What the wheels of Qt and sounddevice leave to a Linux system, with the Debian package of each.
LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "libfontconfig1",
    "glib-2.0": "libglib2.0-0",
    "portaudio": "libportaudio2",
    "xcb-cursor": "libxcb-cursor0",
    "xcb-icccm": "libxcb-icccm4",
    "xcb-keysyms": "libxcb-keysyms1",
    "xcb-shape": "libxcb-shape0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
}


def install_system_libraries() -> None:
    missing = [package for library, package in LIBRARIES.items() if not find_library(library)]
    if not missing:
        return
    print("The window and its sound need:", *missing, file=sys.stderr)
    apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
    if shutil.which(apt[0]) and shutil.which("apt-get"):
        subprocess.call([*apt, "update"], stdout=sys.stderr)
        if not subprocess.call(
            [*apt, "install", "-y", "--no-install-recommends", *missing], stdout=sys.stderr
        ):
            return
    print("Install those, or your system's equivalents. Commands work without them.", file=sys.stderr)


def install(requirement: str) -> None:
    """Again only when pyproject.toml has changed."""
    record = HERE / ".venv" / f"installed{requirement}.toml"
    wanted = (HERE / "pyproject.toml").read_bytes()
    if record.exists() and record.read_bytes() == wanted:
        return
    if sys.platform == "linux":
        install_system_libraries()
    print("Installing into .venv. This takes a minute or two, once.", file=sys.stderr)
    venv.create(HERE / ".venv", with_pip=True, symlinks=os.name != "nt")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "-q", "-e", requirement], cwd=HERE, stdout=sys.stderr
    ):
        sys.exit("The installation failed. The lines above say why.")
    record.write_bytes(wanted)


def hand_over(*words: str) -> int:
    """Run the environment's Python, and leave it to answer Ctrl+C, since it may have a backup to write."""
    if os.name != "nt":
        os.execv(PYTHON, [PYTHON, *words])
    # Windows cannot replace a process, but it tells both of Ctrl+C.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([PYTHON, *words])


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python meets first
        sys.exit("vocalorg needs Python 3.11 or later.")
    if sys.argv[1:2] == ["--test"]:
        install(".[test]")
        os.chdir(HERE)
        return hand_over("-m", "pytest", "--numprocesses=2", *sys.argv[2:])
    install(".")
    return hand_over("-m", "vocalorg", *sys.argv[1:])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        print("Stopped. Run it again to finish the installation.", file=sys.stderr)
        sys.exit(130)
