# Run by build.py.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

checkout = Path(SPECPATH).parent
sys.path[:0] = [str(checkout), SPECPATH]

from lightening import EXCLUDED_MODULES, used

kernels = checkout / "build" / "kernels"
precompiled = [path.name.partition(".")[0] for path in kernels.glob("kernels_*")]
manual = [
    (str(checkout / "README.md"), "vocalorg/manual"),
    (str(checkout / "docs" / "*.md"), "vocalorg/manual/docs"),
    (str(checkout / "resources" / "screenshots" / "*.png"), "vocalorg/manual/resources/screenshots"),
]
datas = collect_data_files("vocalorg") + copy_metadata("vocalorg") + manual
hidden = [*collect_submodules("vocalorg"), *precompiled, "huggingface_hub.file_download"]
if precompiled:
    datas.append((str(kernels / "kernels.json"), "."))
    compiling = {
        "excludes": [*EXCLUDED_MODULES, "vocalorg.kernels", "numba", "llvmlite"],
        "runtime_hooks": [str(Path(SPECPATH) / "precompiled_kernels.py")],
    }
else:
    hidden.append("numba._devicearray")  # only numba's compiled code imports it
    # numba keeps compiled kernels only for functions whose source file it can see.
    compiling = {"excludes": EXCLUDED_MODULES, "module_collection_mode": {"vocalorg": "pyz+py"}}

analysis = Analysis(
    [str(checkout / "vocalorg" / "__main__.py")],
    pathex=[str(checkout), str(kernels)],
    hiddenimports=hidden,
    datas=datas,
    **compiling,
)
code = PYZ(analysis.pure)


def program(name, **options):
    return EXE(code, analysis.scripts, exclude_binaries=True, name=name, **options)


if sys.platform == "win32":
    # A program is marked either as wanting a console or as not, so there are two. build.py names the second
    # vocalorg.com, and both then read their code from vocalorg.pkg.
    options = {"icon": str(checkout / "build" / "vocalorg.ico"), "append_pkg": False}
    programs = [program("vocalorg", console=False, **options), program("console", **options)]
else:
    programs = [program("vocalorg")]
COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="vocalorg")
