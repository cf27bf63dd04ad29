"""No import leads PyInstaller to the op libraries, which are loaded by their paths."""

from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files  # type: ignore[import-untyped]

# In a wheel, this file is hook-PACKAGE.py.
package = Path(__file__).stem.partition("-")[2]
datas = collect_data_files(package, includes=["**/*.so", "**/*.dll"])
# AutoGraph reads the source of what a tf.function calls.
module_collection_mode = "pyz+py"
