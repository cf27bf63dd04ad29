"""Record TensorFlow Addons: a graph for each op library."""

from typing import Any

import op_libraries
from numeric_samples import BEAM_PARENTS, BEAM_STEPS, ISLANDS, WORDS, signed, uniform
from recording import Cases, Recorder

cases = Cases()


@cases.of("activation_ops")
def activations(ops: Any) -> Any:
    features = signed(2, 4) * 3
    return ops.addons_gelu(features), ops.addons_mish(features), ops.addons_lisht(features)


@cases.of("beam_search_ops")
def gather_tree(ops: Any) -> Any:
    return ops.addons_gather_tree(BEAM_STEPS, BEAM_PARENTS, [4], end_token=9)


@cases.of("correlation_cost_ops")
def correlation_cost(ops: Any) -> Any:
    return ops.addons_correlation_cost(
        signed(1, 3, 3, 2),
        signed(1, 3, 3, 2, seed=1),
        kernel_size=1,
        max_displacement=1,
        stride_1=1,
        stride_2=1,
        pad=1,
        data_format="NHWC",
    )


@cases.of("distort_image_ops")
def adjust_hsv_in_yiq(ops: Any) -> Any:
    return ops.addons_adjust_hsv_in_yiq(uniform(2, 2, 3), 0.4, 0.8, 1.1)


@cases.of("embedding_bag_ops")
def embedding_bag(ops: Any) -> Any:
    return ops.addons_embedding_bag([[0, 3], [4, 1]], signed(5, 3), uniform(2, 2), combiner="SUM")


@cases.of("image_ops")
def connected_components(ops: Any) -> Any:
    return ops.addons_image_connected_components(ISLANDS)


@cases.of("parse_time_op")
def parse_time(ops: Any) -> Any:
    times = ["2019-05-17T23:56:09.05Z", "1999-12-31T12:00:00+09:00"]
    return ops.addons_parse_time(times, "%Y-%m-%dT%H:%M:%E*S%Ez", "MILLISECOND")


@cases.of("resampler_ops")
def resampler(ops: Any) -> Any:
    return ops.addons_resampler(signed(1, 4, 4, 2), uniform(1, 5, 2) * 3)


@cases.of("skip_gram_ops")
def skip_gram(ops: Any) -> Any:
    # Equal limits leave nothing to chance.
    return ops.addons_skip_gram_generate_candidates(
        WORDS, min_skips=2, max_skips=2, start=0, limit=-1, emit_self_as_target=False
    )


def main() -> None:
    """Record the installed version."""
    files = op_libraries.package_folder("tensorflow_addons").rglob("*.so")
    recorder = Recorder(op_libraries.load(files))
    recorder.graphs(cases)
    recorder.finish()


if __name__ == "__main__":
    main()
