"""Record the ops of TensorFlow I/O that run in a guest. It runs under `with_servers.py`."""

import os
import sys

import io_clients
import io_media
import io_tables
import op_libraries
from io_recording import IoRecorder


def main() -> None:
    """Record the installed version."""
    if os.getppid() != 1 or "KINESIS_ENDPOINT" not in os.environ:
        sys.exit("Start this with record_answers.py, so that no client can reach a network.")
    # The file-system plugins beside it are never loaded.
    folder = op_libraries.package_folder("tensorflow_io") / "python" / "ops"
    libraries = op_libraries.load([folder / "libtensorflow_io.so"])
    library = libraries[io_media.LIBRARY]
    recorder = IoRecorder(libraries)
    recorder.graphs(io_media.cases + io_tables.cases)
    model = recorder.folder / "flac-loudness"
    texts = io_media.flac_model(model, library.functions)
    recorder.model(model.name, io_media.LIBRARY, model, texts)
    outside = recorder.outside()
    _held = io_clients.hold_memory(outside.folder)
    outside.graphs(io_clients.cases)
    outside.finish(list_ops=False)
    recorder.finish_with(library.definitions)


if __name__ == "__main__":
    main()
