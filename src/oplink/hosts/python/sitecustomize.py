"""Python reads no .pth file in PYTHONPATH. From 3.12, one gives TensorFlow 2.16 its distutils."""

import os
import site

for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep):
    site.addsitedir(folder)
