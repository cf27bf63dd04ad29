"""Record the ops of TensorFlow I/O that run in a guest. None of them reaches a network."""

import io_media
import io_tables
import op_libraries
from guest_recording import GuestRecorder


def main() -> None:
    """Record the installed version."""
    # The file-system plugins beside it are never loaded.
    folder = op_libraries.package_folder("tensorflow_io") / "python" / "ops"
    libraries = op_libraries.load([folder / "libtensorflow_io.so"])
    library = libraries[io_media.LIBRARY]
    recorder = GuestRecorder(libraries)
    recorder.graphs(io_media.cases + io_tables.cases)
    model = recorder.folder / "flac-loudness"
    texts = io_media.flac_model(model, library.functions)
    recorder.model(model.name, io_media.LIBRARY, model, texts)
    recorder.finish_with(library.definitions)


if __name__ == "__main__":
    main()
