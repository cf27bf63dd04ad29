"""Record tensorflow-text: a graph for each op library, and a whole SavedModel."""

from pathlib import Path
from typing import Dict

import op_libraries
import tensorflow as tf
import tensorflow_text
import text_kernels
import text_shim_kernels
from recording import Recorder
from tensorflow.core.protobuf import saved_model_pb2
from text_samples import TEXTS, sentencepiece_model


class Tokenizer(tf.Module):
    """A model that tokenizes with SentencePiece, written against the public API."""

    def __init__(self) -> None:
        """Wrap the tiny model."""
        super().__init__()
        self.tokenizer = tensorflow_text.SentencepieceTokenizer(sentencepiece_model())

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")])
    def serve(self, text: tf.Tensor) -> Dict[str, tf.Tensor]:
        """Return each text's ids, padded with -1."""
        return {"ids": self.tokenizer.tokenize(text).to_tensor(default_value=-1)}


def export_tokenizer(folder: Path) -> None:
    """Save the model, less what differs between two runs and what git cannot hold."""
    model = Tokenizer()
    tf.saved_model.save(model, str(folder), signatures={"serving_default": model.serve})
    graph = folder / "saved_model.pb"
    saved = saved_model_pb2.SavedModel.FromString(graph.read_bytes())
    graph.write_bytes(saved.SerializeToString(deterministic=True))
    (folder / "fingerprint.pb").unlink(missing_ok=True)
    (folder / "assets").rmdir()


def main() -> None:
    """Record the installed version."""
    files = op_libraries.package_folder("tensorflow_text").rglob("*.so")
    recorder = Recorder(op_libraries.load(files))
    recorder.graphs(text_kernels.cases + text_shim_kernels.cases)
    folder = recorder.folder / "sentencepiece_model"
    export_tokenizer(folder)
    recorder.model("sentencepiece-model", "sentencepiece_tokenizer", folder, TEXTS)
    recorder.finish()


if __name__ == "__main__":
    main()
