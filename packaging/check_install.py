"""Install vocalorg away from the checkout, and run the demo there from the command and from the window.

python packaging/check_install.py wheel       builds a wheel and installs that
python packaging/check_install.py git         installs the last commit, as `pip install git+file://…`
python packaging/check_install.py PROGRAM     checks a frozen application
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
PATIENCE = 300
"""Seconds for the window to get through the demo, on a slow machine that has yet to compile the kernels."""


def install(source: str, scratch: Path) -> Path:
    venv.create(scratch / "venv", with_pip=True)
    programs = scratch / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [programs / "python", "-m", "pip", "-q", "--disable-pip-version-check"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", scratch, CHECKOUT], check=True)
    package = next(scratch.glob("*.whl")) if source == "wheel" else f"git+{CHECKOUT.as_uri()}"
    subprocess.run([*pip, "install", "--no-compile", package], check=True, cwd=scratch)
    require(not list((scratch / "venv").rglob("site-packages/torch")), "PyTorch was installed")
    return programs / "vocalorg"


def require(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"Failed: {otherwise}")


def check(program: Path, scratch: Path) -> None:
    data, library = scratch / "data", scratch / "library"
    settings = {"VOCALORG_DATA": str(data), "QT_QPA_PLATFORM": "offscreen"}
    place = {"cwd": scratch, "env": os.environ | settings}

    def command(*words: object) -> object:
        done = subprocess.run([program, *words, "--json"], stdout=subprocess.PIPE, **place)
        require(done.returncode == 0, f"{words} said {done.stdout.decode()}")
        return json.loads(done.stdout)

    command("doctor")
    demo = command("demo", "--library", library)
    require(len({part["cluster"] for part in demo["parts"]}) > 2, "the demo found no singers")
    for cluster in {part["cluster"] for part in demo["parts"]}:
        files = [part["path"] for part in demo["parts"] if part["cluster"] == cluster]
        command("tag", f"Cluster {cluster}", *files, "--library", library)
    command("export", "names.csv", "--library", library)
    command("import", "names.csv", "--library", library)
    command("evaluate", "--report", "report.html", "--library", library)
    command("add", "--method", "solo-gmm", "--library", library)
    require(command("cluster", "--library", library), "solo-gmm found no parts")

    def analysed() -> int:
        if not (data / "demo" / "library" / "cache").exists():
            return 0
        return sum(
            row["status"] == "analysed" for row in command("list", "--library", data / "demo" / "library")
        )

    window, deadline = subprocess.Popen([program, "--demo"], **place), time.monotonic() + PATIENCE
    try:
        # The memo of cluster numbers shows that the window has gone on to cluster what it analysed.
        while analysed() < len(demo["parts"]) or not list(data.glob("demo/library/cache/*/clusters.npz")):
            require(
                window.poll() is None and time.monotonic() < deadline, "the window did not finish the demo"
            )
            time.sleep(2)
        time.sleep(3)
        require(window.poll() is None, "the window ended")
    finally:
        window.kill()
        window.wait()
    logged = "".join(log.read_text("utf-8") for log in data.glob("*.log"))
    require("Traceback" not in logged, f"the window logged an error:\n{logged}")
    print(f"{program.name} ran the demo from the command and from the window.")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        source, scratch = sys.argv[1], Path(name).resolve()
        check(install(source, scratch) if source in ("wheel", "git") else Path(source).resolve(), scratch)


if __name__ == "__main__":
    main()
