import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.tensorflow.Graph;
import org.tensorflow.SavedModelBundle;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.TensorFlow;
import org.tensorflow.ndarray.buffer.ByteDataBuffer;
import org.tensorflow.types.TInt32;
import org.tensorflow.types.TString;

/** TF Java 0.2 and later. It names no protocol buffer class, since those moved in 1.0. */
public final class TfJavaHost extends Runner {
  public static void main(String[] args) throws Exception {
    TensorFlow.version();
    new TfJavaHost().followPlan();
  }

  @Override
  byte[] ops() {
    return TensorFlow.registeredOpList().toByteArray();
  }

  @Override
  byte[] load(String path) {
    return TensorFlow.loadLibrary(path).toByteArray();
  }

  @Override
  List<byte[]> graph(byte[] bytes, String[] targets, String[] fetches) throws Exception {
    try (Graph graph = new Graph()) {
      graph.importGraphDef(graph.toGraphDef().getParserForType().parseFrom(bytes));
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
      try (var input = TString.vectorOf(texts)) {
        return fetch(model.session().runner().feed(feed, input), fetches);
      }
    }
  }

  @Override
  IntConsumer serve(Served served) throws Exception {
    SavedModelBundle model = SavedModelBundle.load(served.folder, served.tags);
    Graph graph = new Graph();
    graph.importGraphDef(graph.toGraphDef().getParserForType().parseFrom(served.codec));
    Session codec = new Session(graph);
    return step -> {
      List<Tensor> held = new ArrayList<>();
      try (var number = TInt32.scalarOf(step)) {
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
      Session.Runner from, String[] fetches, Session.Runner to, String[] feeds, List<Tensor> held) {
    Arrays.stream(fetches).forEach(from::fetch);
    var results = from.run();
    for (int i = 0; i < feeds.length; i++) {
      held.add(results.get(i));
      to.feed(feeds[i], results.get(i));
    }
  }

  private static List<byte[]> fetch(Session.Runner runner, String[] fetches) {
    List<byte[]> outputs = new ArrayList<>();
    if (fetches.length == 0) {
      return outputs;
    }
    for (String name : fetches) {
      runner.fetch(name);
    }
    var results = runner.run();
    for (int i = 0; i < fetches.length; i++) {
      ByteDataBuffer data = rawData(results.get(i));
      outputs.add(new byte[(int) data.size()]);
      data.read(outputs.get(i));
    }
    return outputs;
  }

  /** `rawData()` of 0.2 became `asRawTensor().data()` in 0.3. */
  private static ByteDataBuffer rawData(Object tensor) {
    Class<?> type = Tensor.class;
    try {
      if (!type.isInterface()) {
        return (ByteDataBuffer) type.getMethod("rawData").invoke(tensor);
      }
      Object raw = type.getMethod("asRawTensor").invoke(tensor);
      return (ByteDataBuffer) raw.getClass().getMethod("data").invoke(raw);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
