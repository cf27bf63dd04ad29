"""Make TensorFlow op libraries load and run on Windows without Python."""

__version__ = "0.3.0"
