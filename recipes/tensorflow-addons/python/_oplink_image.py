"""What `tfa.image` takes from `utils.types` and `utils.keras_utils`, which import tf_keras."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tensorflow_addons.utils.types import FloatTensorLike, Number, TensorLike
else:
    FloatTensorLike = Number = TensorLike = Any  # No function of tfa.image checks them.


def normalize_tuple(value: Any, n: int, name: str) -> tuple[int, ...]:
    """Upstream's function judges all but plain integers."""
    sizes = [value] * n if isinstance(value, int) else value
    if isinstance(sizes, (list, tuple)) and [type(size) for size in sizes] == [int] * n:
        return tuple(sizes)
    from tensorflow_addons import utils

    return utils.keras_utils.normalize_tuple(value, n, name)
