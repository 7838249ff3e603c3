"""An emulated NVIDIA GPU, which NVIDIA's real bindings take for the driver. It says nothing about speed."""

import os
import shutil
import subprocess
import sys

import pytest
from support import PYTHON, ROOT

EMULATOR = ROOT / "tests" / "emulated_gpu"
ASK_FOR_ONE = "import fastbfs.jit.gpu.driver as driver; driver.gpu_numbered(0)"


def emulated(folder):
    """The environment in which a process finds the emulator."""
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the emulator needs Linux and a C compiler")
    library = folder / "libcuda.so.1"
    names = [f'-DTRANSLATOR="{EMULATOR / "ptx_to_c.py"}"', f'-DLIBRARY="{library}"']
    flags = ["-O2", "-shared", "-fPIC", "-pthread", *names, "-o", library, EMULATOR / "driver.c", "-ldl"]
    subprocess.run(["cc", *flags], check=True, timeout=120)
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    }


def has_a_real_one():
    return not subprocess.run([PYTHON, "-c", ASK_FOR_ONE], capture_output=True, timeout=120).returncode
