"""Record banded-matrices. A band is stored with one diagonal in each row."""

from typing import Any

import numpy as np
import op_libraries
from numeric_samples import signed
from recording import Cases, Recorder

LIBRARY = "banded_matrices"
SIZE = 6
BANDWIDTH = 2
DOUBLE = 1e-10
SELF_CHECK = {"should_check_result": True, "relative_tolerance": 1e-4, "absolute_tolerance": 1e-4}

cases = Cases()


def lower_band() -> np.ndarray:
    """Return the lower band of a diagonally dominant, and so positive definite, matrix."""
    band = signed(BANDWIDTH + 1, SIZE).astype(np.float64)
    band[0] += 2 * BANDWIDTH + 1
    for diagonal in range(1, BANDWIDTH + 1):
        band[diagonal, -diagonal:] = 0
    return band


@cases.of(LIBRARY, tolerance=DOUBLE)
def cholesky_band(ops: Any) -> Any:
    return ops.cholesky_band(lower_band(), **SELF_CHECK)


@cases.of(LIBRARY)
def cholesky_band_float32(ops: Any) -> Any:
    return ops.cholesky_band(lower_band().astype(np.float32), **SELF_CHECK)


@cases.of(LIBRARY, tolerance=DOUBLE)
def inverse_from_cholesky_band(ops: Any) -> Any:
    return ops.inverse_from_cholesky_band(lower_band(), result_lower_bandwidth=BANDWIDTH)


@cases.of(LIBRARY, tolerance=DOUBLE)
def solve_triang_mat(ops: Any) -> Any:
    return ops.solve_triang_mat(lower_band(), signed(SIZE, 2).astype(np.float64), False)


@cases.of(LIBRARY, tolerance=DOUBLE)
def transpose_band(ops: Any) -> Any:
    return ops.transpose_band(lower_band(), BANDWIDTH, 0)


def main() -> None:
    """Record the installed version."""
    files = op_libraries.package_folder("banded_matrices").glob("lib/*.so")
    recorder = Recorder(op_libraries.load(files))
    recorder.graphs(cases)
    recorder.finish()


if __name__ == "__main__":
    main()
