"""No import leads PyInstaller to the op libraries, which are loaded by their paths."""

from importlib.metadata import requires
from pathlib import Path

from PyInstaller.utils.hooks import (  # type: ignore[import-untyped]
    collect_data_files,
    collect_submodules,
)

# In a wheel, this file is hook-PACKAGE.py.
package = Path(__file__).stem.partition("-")[2]
datas = collect_data_files(package, includes=["**/*.so", "**/*.dll"])
# Keras imports some of its modules by name, and TensorFlow's hook collects only those of `keras`.
if any(line.startswith("tf-keras") for line in requires(package) or ()):
    hiddenimports = collect_submodules("tf_keras")
# AutoGraph reads the source of what a tf.function calls.
module_collection_mode = "pyz+py"
