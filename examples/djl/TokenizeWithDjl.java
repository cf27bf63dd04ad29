import ai.djl.Model;
import ai.djl.inference.Predictor;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.translate.NoopTranslator;
import java.nio.file.Paths;

/** Tokenizes two sentences with the SentencePiece op in a SavedModel, whose folder is the argument. */
public final class TokenizeWithDjl {
  public static void main(String[] args) throws Exception {
    oplink.OpLibraries.load();

    try (Model model = Model.newInstance("tokenizer", "TensorFlow")) {
      model.load(Paths.get(args[0]));
      NDArray text = model.getNDManager().create(new String[] {"Grüße aus dem Café", "東京の天気 is fine 🙂"});
      try (Predictor<NDList, NDList> predictor = model.newPredictor(new NoopTranslator())) {
        StringBuilder line = new StringBuilder("ids:");
        for (int id : predictor.predict(new NDList(text)).singletonOrThrow().toIntArray()) {
          line.append(' ').append(id);
        }
        System.out.println(line);
      }
    }
  }
}
