import org.tensorflow.SavedModelBundle;
import org.tensorflow.types.TInt32;
import org.tensorflow.types.TString;

/** Tokenizes two sentences with the SentencePiece op in a SavedModel, whose folder is the argument. */
public final class Tokenize {
  public static void main(String[] args) {
    oplink.OpLibraries.load();

    try (SavedModelBundle model = SavedModelBundle.load(args[0], "serve");
        TString text = TString.vectorOf("Grüße aus dem Café", "東京の天気 is fine 🙂");
        TInt32 ids = (TInt32) model.function("serving_default").call(text)) {
      StringBuilder line = new StringBuilder("ids:");
      ids.scalars().forEach(id -> line.append(' ').append(id.getInt()));
      System.out.println(line);
    }
  }
}
