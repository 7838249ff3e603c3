"""A guess at what the CPU can do, made without importing numba. It only decides what is compiled ahead."""

import contextlib
import os

WIDE_FEATURES = "avx512vbmi", "avx512vbmi2", "gfni"  # by LLVM's names


def may_be_wide() -> bool:
    """What `vectors.has_wide_look_up` is likely to give."""
    features = _features().split(",")
    return all(f"+{feature}" in features for feature in WIDE_FEATURES)


def may_be_narrow() -> bool:
    return not may_be_wide()


def _features() -> str:
    """As numba chooses them."""
    import llvmlite.binding as llvm

    if "NUMBA_CPU_FEATURES" in os.environ or os.environ.get("NUMBA_CPU_NAME", "").lower() == "generic":
        return os.environ.get("NUMBA_CPU_FEATURES", "")
    with contextlib.suppress(RuntimeError):  # LLVM cannot list the features everywhere
        return str(llvm.get_host_cpu_features().flatten())
    return ""
