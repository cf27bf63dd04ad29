import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.tensorflow.Graph;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.TensorFlow;

/** org.tensorflow:libtensorflow 1.x. */
public final class LegacyHost extends Runner {
  public static void main(String[] args) throws Exception {
    TensorFlow.version();
    new LegacyHost().followPlan();
  }

  @Override
  byte[] ops() {
    return TensorFlow.registeredOpList();
  }

  @Override
  byte[] load(String path) {
    return TensorFlow.loadLibrary(path);
  }

  @Override
  List<byte[]> graph(byte[] bytes, String[] targets, String[] fetches) {
    try (Graph graph = new Graph()) {
      graph.importGraphDef(bytes);
      try (Session session = new Session(graph)) {
        for (String target : targets) {
          session.runner().addTarget(target).run();
        }
        return fetch(session.runner(), fetches);
      }
    }
  }

  @Override
  List<byte[]> model(String folder, String[] tags, String feed, String[] texts, String[] fetches) {
    try (SavedModelBundle model = SavedModelBundle.load(folder, tags)) {
      if (feed.isEmpty()) {
        return List.of();
      }
      byte[][] values = Arrays.stream(texts).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
      try (Tensor<String> input = Tensor.create(values, String.class)) {
        return fetch(model.session().runner().feed(feed, input), fetches);
      }
    }
  }

  @Override
  IntConsumer serve(Served served) throws Exception {
    SavedModelBundle model = SavedModelBundle.load(served.folder, served.tags);
    Graph graph = new Graph();
    graph.importGraphDef(served.codec);
    Session codec = new Session(graph);
    return step -> {
      List<Tensor<?>> held = new ArrayList<>();
      try (var number = Tensor.create(step, Integer.class)) {
        Session.Runner call = model.session().runner();
        Session.Runner write = codec.runner().feed("call", number).addTarget("write");
        pass(codec.runner().feed("call", number), served.inputs, call, served.feeds, held);
        pass(call, served.fetches, write, served.outputs, held);
        write.run();
      } finally {
        held.forEach(tensor -> tensor.close());
      }
    };
  }

  /** Runs `from`, and feeds its results to `to`. */
  private static void pass(
      Session.Runner from, String[] fetches, Session.Runner to, String[] feeds, List<Tensor<?>> held) {
    Arrays.stream(fetches).forEach(from::fetch);
    var results = from.run();
    for (int i = 0; i < feeds.length; i++) {
      held.add(results.get(i));
      to.feed(feeds[i], results.get(i));
    }
  }

  private static List<byte[]> fetch(Session.Runner runner, String[] fetches) {
    List<byte[]> outputs = new ArrayList<>();
    if (fetches.length > 0) {
      Arrays.stream(fetches).forEach(runner::fetch);
      for (Tensor<?> result : runner.run()) {
        ByteBuffer buffer = ByteBuffer.allocate(result.numBytes());
        result.writeTo(buffer);
        outputs.add(buffer.array());
      }
    }
    return outputs;
  }
}
