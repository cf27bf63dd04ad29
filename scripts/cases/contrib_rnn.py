"""Cases for the fused RNN kernels, which are in tf.contrib in 1.12 and in the core in 1.15."""

from typing import Any, Dict

from numeric_samples import signed
from recording import Cases

STEPS, BATCH, INPUTS, UNITS = 3, 2, 3, 4

cases = Cases()


def _lstm_arguments() -> Dict[str, Any]:
    return {
        "cs_prev": signed(BATCH, UNITS),
        "h_prev": signed(BATCH, UNITS, seed=1),
        "w": signed(INPUTS + UNITS, 4 * UNITS),
        "wci": signed(UNITS),
        "wcf": signed(UNITS, seed=1),
        "wco": signed(UNITS, seed=2),
        "b": signed(4 * UNITS),
        "use_peephole": True,
    }


@cases.of("lstm_ops")
def block_lstm(ops: Any) -> Any:
    result = ops.block_lstm(STEPS, signed(STEPS, BATCH, INPUTS), **_lstm_arguments())
    return result.cs, result.h


@cases.of("lstm_ops")
def lstm_block_cell(ops: Any) -> Any:
    result = ops.lstm_block_cell(signed(BATCH, INPUTS), **_lstm_arguments())
    return result.cs, result.h


@cases.of("gru_ops")
def gru_block_cell(ops: Any) -> Any:
    return ops.gru_block_cell(
        x=signed(BATCH, INPUTS),
        h_prev=signed(BATCH, UNITS),
        w_ru=signed(INPUTS + UNITS, 2 * UNITS),
        w_c=signed(INPUTS + UNITS, UNITS),
        b_ru=signed(2 * UNITS),
        b_c=signed(UNITS),
    )
