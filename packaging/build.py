"""Build dist/vocalorg, an application that needs no Python, for the system that this runs on."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

import PyInstaller.__main__
from lightening import lighten_linux_libraries
from packaging.requirements import Requirement
from PySide6.QtGui import QImageReader

CHECKOUT = Path(__file__).resolve().parents[1]
BUILD, APPLICATION = CHECKOUT / "build", CHECKOUT / "dist" / "vocalorg"
ICON = CHECKOUT / "vocalorg" / "gui" / "icon.svg"


def draw_icon() -> None:
    """Windows keeps it in the program's file. Elsewhere the desktop entry or the window shows the SVG."""
    reader = QImageReader(str(ICON))
    reader.setScaledSize(reader.size() * (256 / reader.size().width()))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(BUILD / "vocalorg.ico")):
        sys.exit(f"Cannot draw {ICON}: {reader.errorString()}")


def compile_kernels() -> None:
    """Compile the numerical loops for any processor and, on x86-64, also for those with AVX2."""
    shutil.rmtree(BUILD / "kernels", ignore_errors=True)
    (BUILD / "kernels").mkdir()
    for processor in ["generic", *(["x86-64-v3"] if platform.machine() == "x86_64" else [])]:
        # numba's own cache holds loops for this computer's processor, which must not get into the result.
        with tempfile.TemporaryDirectory() as cache:
            settings = {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": cache}
            command = [sys.executable, CHECKOUT / "packaging" / "compile_kernels.py", BUILD / "kernels"]
            subprocess.run(command, env=os.environ | settings, check=True)


def copy_licences(name: str) -> None:
    """Of a distribution and all that it requires, as far as their wheels carry them."""
    distribution = metadata.distribution(name)
    folder = APPLICATION / "licences" / f"{distribution.name}-{distribution.version}"
    if folder.exists():
        return
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(distribution.read_text("METADATA"), "utf-8")
    for file in distribution.files:
        if any(word in str(file).lower() for word in ("licen", "copying", "notice")) and file.suffix not in (
            ".py",
            ".pyc",
        ):
            shutil.copyfile(file.locate(), folder / "_".join(file.parts[1:] or file.parts))
    for needed in map(Requirement, distribution.requires or ()):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            copy_licences(needed.name)


def main() -> None:
    draw_icon()
    if sys.platform == "linux":
        compile_kernels()
    spec = CHECKOUT / "packaging" / "vocalorg.spec"
    PyInstaller.__main__.run(
        [str(spec), "--noconfirm", f"--distpath={APPLICATION.parent}", f"--workpath={BUILD}"]
    )
    copy_licences("vocalorg")
    if sys.platform == "win32":
        # A double click finds the .exe, and a command prompt prefers the .com.
        (APPLICATION / "console.exe").rename(APPLICATION / "vocalorg.com")
        (APPLICATION / "console.pkg").unlink()
    if sys.platform == "linux":
        lighten_linux_libraries(APPLICATION / "_internal")
        shutil.copy(CHECKOUT / "resources" / "vocalorg.desktop", APPLICATION)
        shutil.copy(CHECKOUT / "packaging" / "add-to-menu.sh", APPLICATION)
        shutil.copy(ICON, APPLICATION / "vocalorg.svg")
    size = sum(path.lstat().st_size for path in APPLICATION.rglob("*") if not path.is_dir())
    print(f"{APPLICATION} holds {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
