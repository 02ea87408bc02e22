"""Install vocalorg away from the checkout, and run its features there from the command and from the window.

python packaging/check_install.py wheel       builds a wheel and installs that
python packaging/check_install.py git         installs the last commit, as `pip install git+file://…`
python packaging/check_install.py PROGRAM     checks a frozen application

A speaker model's file, given last, is installed and used too. Nothing is downloaded except packages.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
import zipfile
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

CHECKOUT = Path(__file__).resolve().parents[1]
PATIENCE = 600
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


class Installation:
    """The program under test, with a home folder and a data folder of its own."""

    def __init__(self, program: Path, scratch: Path) -> None:
        self.program, self.scratch = program, scratch
        self.home, self.data, self.library = scratch / "home", scratch / "data", scratch / "library"
        self.home.mkdir()
        # onnxruntime keeps quiet on a build server anyway, which would hide any telemetry.
        unset = ("ORT_", "XDG_", "CI", "GITHUB_", "PYTHONPATH")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        self.environment |= dict.fromkeys(["HOME", "USERPROFILE", "LOCALAPPDATA", "APPDATA"], str(self.home))
        self.environment |= {
            "VOCALORG_DATA": str(self.data),
            "QT_QPA_PLATFORM": "offscreen",
            "HF_HUB_OFFLINE": "1",
        }

    def run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        """Run a command. One that names no library gets the one that this check fills."""
        library = () if "--library" in words else ("--library", self.library)
        return subprocess.run(
            [self.program, *words, *library],
            cwd=self.scratch,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    def answer(self, *words: str | Path) -> Any:
        """Run a command that must succeed, and return its JSON."""
        done = self.run(*words, "--json")
        require(done.returncode == 0, f"{words} said {done.stdout}{done.stderr}")
        return json.loads(done.stdout)


def check_commands(vocalorg: Installation) -> list[str]:
    """Run the demo, name its clusters, and evaluate. Return the paths of its songs."""
    vocalorg.answer("doctor")
    parts = vocalorg.answer("demo")["parts"]
    clusters = {part["cluster"] for part in parts}
    require(len(clusters) > 2, "the demo found no singers")
    for cluster in clusters:
        vocalorg.answer("tag", f"Věra {cluster}", *[p["path"] for p in parts if p["cluster"] == cluster])
    require("Věra" in vocalorg.run("singers").stdout, "a name was lost in redirected output")
    vocalorg.answer("evaluate", "--report", "report.html")
    return [part["path"] for part in parts]


def check_formats(vocalorg: Installation, song: str) -> None:
    """Write and read the formats that each need a package of their own."""
    for name in ("names.csv", "names.xlsx", "dump.json"):
        vocalorg.answer("export", name)
        vocalorg.answer("import", name)
    for kind in ("textgrid", "excerpts"):
        vocalorg.answer("export", kind, "--format", kind)
    other = vocalorg.scratch / "other"
    vocalorg.answer("add", song, "--library", other)
    write_ods(vocalorg.scratch / "old.ods", [["path", "singer"], [song, "Mary Doyle"]])
    vocalorg.answer("import", "old.ods", "--library", other)
    require("Mary Doyle" in vocalorg.run("singers", "--library", other).stdout, "an .ods gave no name")


def write_ods(path: Path, rows: list[list[str]]) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(
        f"<table:table-row>{''.join(cell.format(escape(text)) for text in row)}</table:table-row>"
        for row in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as sheet:
        sheet.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        sheet.writestr("META-INF/manifest.xml", "<manifest/>")
        sheet.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Names">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def check_window(vocalorg: Installation, songs: int) -> None:
    """Open the window on the demo, and wait until it has analysed and clustered every song."""
    library = vocalorg.data / "demo" / "library"

    def finished() -> bool:
        # The memo of cluster numbers shows that the window has gone on to cluster what it analysed.
        if not list(library.glob("cache/*/clusters.npz")):
            return False
        return [row["status"] for row in vocalorg.answer("list", "--library", library)].count(
            "analysed"
        ) >= songs

    # On Windows, this is the program that a double click starts.
    program = vocalorg.program.with_suffix(".exe") if os.name == "nt" else vocalorg.program
    window = subprocess.Popen([program, "--demo"], cwd=vocalorg.scratch, env=vocalorg.environment)
    deadline = time.monotonic() + PATIENCE
    try:
        while not finished():
            require(
                window.poll() is None and time.monotonic() < deadline, "the window did not finish the demo"
            )
            time.sleep(3)
        time.sleep(3)
        require(window.poll() is None, "the window ended")
    finally:
        window.kill()
        window.wait()
    logged = "".join(log.read_text("utf-8") for log in vocalorg.data.glob("*.log"))
    require("Traceback" not in logged, f"the window logged an error:\n{logged}")


def check_methods(vocalorg: Installation, songs: list[str], model: Path | None) -> None:
    """Cluster by solo-gmm and, if there is one, with a speaker model."""
    vocalorg.answer("add", "--method", "solo-gmm")
    require(vocalorg.answer("cluster"), "solo-gmm found no parts")
    refusal = vocalorg.run("models", "get").stderr
    require("HF_HUB_OFFLINE" in refusal, f"the hub's client did not start: {refusal}")
    if model:
        vocalorg.answer("models", "add", model)
        vocalorg.answer("add", *songs[:4], "--library", "with model")
        require(vocalorg.answer("cluster", "--library", "with model"), "the speaker model found no parts")


def check_files(vocalorg: Installation) -> None:
    """Check that the manual is installed, and that no package has left anything in the home folder."""
    root = vocalorg.program.parent if (vocalorg.program.parent / "_internal").is_dir() else vocalorg.scratch
    for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"), *CHECKOUT.glob("resources/*/*.png")]:
        place = f"vocalorg/manual/{page.relative_to(CHECKOUT).as_posix()}"
        require(any(root.rglob(place)), f"the manual lacks {page.name}")
    left = [path.relative_to(vocalorg.home) for path in vocalorg.home.rglob("*") if path.is_file()]
    strays = [path for path in left if not {"vocalorg", "fontconfig"} & set(path.parts)]
    require(not strays, f"the home folder now holds {strays}")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    source, model = sys.argv[1], Path(sys.argv[2]).resolve() if sys.argv[2:] else None
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        program = install(source, scratch) if source in ("wheel", "git") else Path(source).resolve()
        vocalorg = Installation(program, scratch)
        songs = check_commands(vocalorg)
        check_formats(vocalorg, songs[0])
        check_window(vocalorg, len(songs))
        check_methods(vocalorg, songs, model)
        check_files(vocalorg)
    print(f"{program.name} ran the demo from the command and from the window.")


if __name__ == "__main__":
    main()
