import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Follows a run check's plan in a Java host. plan.py has the protocol. */
public abstract class Runner {
  private static final Path PLAN = Path.of("plan.txt");

  /** The fields of the step `serve`. */
  static final class Served {
    final String folder;
    final String[] tags;
    final String[] feeds;
    final String[] fetches;
    final byte[] codec;
    final String[] inputs;
    final String[] outputs;

    Served(String[] fields) throws IOException {
      folder = fields[1];
      tags = list(fields[2]);
      feeds = list(fields[4]);
      fetches = list(fields[5]);
      codec = Files.readAllBytes(Path.of(fields[6]));
      inputs = list(fields[7]);
      outputs = list(fields[8]);
    }
  }

  private IntConsumer caller;

  /** The serialized OpList of everything registered. */
  abstract byte[] ops() throws Exception;

  /** Loads a library, and gives its serialized OpList. */
  abstract byte[] load(String path) throws Exception;

  abstract List<byte[]> graph(byte[] graph, String[] targets, String[] fetches) throws Exception;

  abstract List<byte[]> model(
      String folder, String[] tags, String feed, String[] texts, String[] fetches) throws Exception;

  /** Loads a model and the codec, and gives what makes the call of a number. */
  abstract IntConsumer serve(Served served) throws Exception;

  final void followPlan() throws Exception {
    new Thread(Runner::watchPlan).start();
    int code = 1;
    try {
      int step = 0;
      for (String line : Files.readAllLines(PLAN, UTF_8)) {
        take(step++, () -> follow(line.split("\t", -1)));
      }
      while (caller != null) {
        answer(step++);
      }
      code = 0;
    } catch (Exception | Error error) {
      error.printStackTrace();
    }
    // A normal exit may wait for TensorFlow's threads.
    Runtime.getRuntime().halt(code);
  }

  private static void watchPlan() {
    while (Files.exists(PLAN)) {
      LockSupport.parkNanos(100_000_000);
    }
    Runtime.getRuntime().halt(0);
  }

  private void answer(int step) throws Exception {
    for (int waits = 0; !new File(step + ".go").exists(); waits++) {
      Thread.sleep(waits < 20 ? 2 : 20);
    }
    take(
        step,
        () -> {
          caller.accept(step);
          return List.of();
        });
  }

  private static void take(int step, Callable<List<byte[]>> action) throws Exception {
    try {
      List<byte[]> outputs = action.call();
      for (int i = 0; i < outputs.size(); i++) {
        Files.write(Path.of(step + "." + i), outputs.get(i));
      }
      Files.writeString(Path.of(step + ".ok"), "");
    } catch (Exception | LinkageError error) {
      Files.write(Path.of(step + ".error"), error.toString().getBytes(UTF_8));
      Files.writeString(Path.of(step + ".failed"), "");
    }
  }

  private List<byte[]> follow(String[] fields) throws Exception {
    switch (fields[0]) {
      case "ops":
        return List.of(ops());
      case "load":
        return List.of(load(fields[1]));
      case "graph":
        return graph(Files.readAllBytes(Path.of(fields[1])), list(fields[2]), list(fields[3]));
      case "serve":
        caller = serve(new Served(fields));
        return List.of();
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
