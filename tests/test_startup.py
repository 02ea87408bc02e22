import subprocess
import sys

SLOW_PACKAGES = {"av", "numba", "onnxruntime", "pyqtgraph", "scipy", "sklearn"}


def test_commands_and_the_window_start_without_the_packages_that_are_slow_to_import():
    program = "import sys, vocalorg.cli, vocalorg.library.library, vocalorg.gui.window; print(*sys.modules)"

    imported = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)

    assert SLOW_PACKAGES.intersection(imported.stdout.split()) == set()
