import java.nio.file.Files;
import java.nio.file.Paths;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.TensorFlow;
import org.tensorflow.types.TInt64;
import org.tensorflow.types.TString;

/** Prints the ids that a model, the first argument, gives for the lines of a file, the second. */
public final class Bert {
  public static void main(String[] args) throws Exception {
    // LOAD
    String[] lines = Files.readAllLines(Paths.get(args[1])).toArray(new String[0]);
    try (SavedModelBundle model = SavedModelBundle.load(args[0], "serve");
        TString text = TString.vectorOf(lines);
        TInt64 ids = (TInt64) model.function("serving_default").call(text)) {
      StringBuilder line = new StringBuilder(TensorFlow.version() + ":");
      ids.scalars().forEach(id -> line.append(' ').append(id.getLong()));
      System.out.println(line);
    }
  }
}
