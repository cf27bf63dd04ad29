import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Follows a run check's plan in a Java host. plan.py has the protocol. */
public abstract class Runner {
  /** The serialized OpList of everything registered. */
  abstract byte[] ops() throws Exception;

  /** Loads a library, and gives its serialized OpList. */
  abstract byte[] load(String path) throws Exception;

  abstract List<byte[]> graph(byte[] graph, String[] targets, String[] fetches) throws Exception;

  abstract List<byte[]> model(
      String folder, String[] tags, String feed, String[] texts, String[] fetches) throws Exception;

  final void followPlan() throws Exception {
    List<String> plan = Files.readAllLines(Path.of("plan.txt"), UTF_8);
    for (int step = 0; step < plan.size(); step++) {
      try {
        List<byte[]> outputs = follow(plan.get(step).split("\t", -1));
        for (int i = 0; i < outputs.size(); i++) {
          Files.write(Path.of(step + "." + i), outputs.get(i));
        }
        Files.writeString(Path.of(step + ".ok"), "");
      } catch (Exception | LinkageError error) {
        Files.writeString(Path.of(step + ".error"), error.toString());
      }
    }
    // A normal exit may wait for TensorFlow's threads.
    Runtime.getRuntime().halt(0);
  }

  private List<byte[]> follow(String[] fields) throws Exception {
    switch (fields[0]) {
      case "ops":
        return List.of(ops());
      case "load":
        return List.of(load(fields[1]));
      case "graph":
        return graph(Files.readAllBytes(Path.of(fields[1])), list(fields[2]), list(fields[3]));
      default:
        String[] texts =
            Arrays.stream(fields, 5, fields.length).map(Runner::fromHex).toArray(String[]::new);
        return model(fields[1], list(fields[2]), fields[3], texts, list(fields[4]));
    }
  }

  private static String[] list(String field) {
    return field.isEmpty() ? new String[0] : field.split(",");
  }

  private static String fromHex(String field) {
    byte[] bytes = new byte[field.length() / 2];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(field, 2 * i + 1, 2 * i + 3, 16);
    }
    return new String(bytes, UTF_8);
  }
}
