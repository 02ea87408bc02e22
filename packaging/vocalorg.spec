# Run by build.py.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

checkout = Path(SPECPATH).parent
sys.path.insert(0, str(checkout))

manual = [
    (str(checkout / "README.md"), "vocalorg/manual"),
    (str(checkout / "docs" / "*.md"), "vocalorg/manual/docs"),
    (str(checkout / "resources" / "screenshots" / "*.png"), "vocalorg/manual/resources/screenshots"),
]
analysis = Analysis(
    [str(checkout / "vocalorg" / "__main__.py")],
    pathex=[str(checkout)],
    hiddenimports=collect_submodules("vocalorg"),
    datas=collect_data_files("vocalorg") + copy_metadata("vocalorg") + manual,
    # Optional imports of our dependencies, which a developer's environment may happen to satisfy.
    excludes=[
        *("torch", "onnx", "onnxscript", "sympy", "dask", "distributed", "matplotlib", "pandas", "PIL"),
        *("tkinter", "pytest", "hypothesis", "mypy", "IPython", "setuptools"),
    ],
    # numba keeps compiled kernels only for functions whose source file it can see.
    module_collection_mode={"vocalorg": "pyz+py"},
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="vocalorg",
    icon=str(checkout / "build" / "vocalorg.ico") if sys.platform == "win32" else None,
    hide_console="hide-early" if sys.platform == "win32" else None,
)
COLLECT(program, analysis.binaries, analysis.datas, name="vocalorg")
