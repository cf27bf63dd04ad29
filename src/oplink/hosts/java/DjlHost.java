import static java.nio.charset.StandardCharsets.UTF_8;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_GetAllOpList;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_GetOpList;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_GraphImportGraphDef;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_INT32;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_LoadLibrary;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorByteSize;
import static org.tensorflow.internal.c_api.global.tensorflow.TF_TensorData;

import ai.djl.engine.Engine;
import ai.djl.tensorflow.engine.SavedModelBundle;
import ai.djl.tensorflow.engine.javacpp.JavacppUtils;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.tensorflow.internal.c_api.TF_Buffer;
import org.tensorflow.internal.c_api.TF_Graph;
import org.tensorflow.internal.c_api.TF_ImportGraphDefOptions;
import org.tensorflow.internal.c_api.TF_Library;
import org.tensorflow.internal.c_api.TF_Operation;
import org.tensorflow.internal.c_api.TF_Session;
import org.tensorflow.internal.c_api.TF_SessionOptions;
import org.tensorflow.internal.c_api.TF_Status;
import org.tensorflow.internal.c_api.TF_Tensor;

/** DJL's TensorFlow engine. Sessions run through the calls that its own Predictor makes. */
public final class DjlHost extends Runner {
  private static final String[] NONE = {};

  public static void main(String[] args) throws Exception {
    Engine.getEngine("TensorFlow");
    new DjlHost().followPlan();
  }

  @Override
  byte[] ops() {
    return bytes(TF_GetAllOpList());
  }

  @Override
  byte[] load(String path) {
    try (TF_Status status = TF_Status.newStatus()) {
      TF_Library library = TF_LoadLibrary(path, status);
      status.throwExceptionIfNotOK();
      return bytes(TF_GetOpList(library));
    }
  }

  /** DJL has no call that imports a bare graph, so this part uses the C API that it bundles. */
  private static TF_Session open(TF_Graph graph, byte[] bytes) {
    try (TF_Status status = TF_Status.newStatus();
        TF_Buffer definition = TF_Buffer.newBufferFromString(new BytePointer(bytes));
        TF_ImportGraphDefOptions options = TF_ImportGraphDefOptions.newImportGraphDefOptions();
        TF_SessionOptions settings = TF_SessionOptions.newSessionOptions()) {
      TF_GraphImportGraphDef(graph, definition, options, status);
      status.throwExceptionIfNotOK();
      TF_Session session = TF_Session.newSession(graph, settings, status);
      status.throwExceptionIfNotOK();
      return session;
    }
  }

  @Override
  List<byte[]> graph(byte[] bytes, String[] targets, String[] fetches) {
    try (TF_Graph graph = TF_Graph.newGraph();
        TF_Session session = open(graph, bytes)) {
      for (String target : targets) {
        run(graph, session, NONE, new TF_Tensor[0], NONE, target);
      }
      return fetches.length == 0 ? List.of() : raw(run(graph, session, NONE, new TF_Tensor[0], fetches));
    }
  }

  @Override
  List<byte[]> model(String folder, String[] tags, String feed, String[] texts, String[] fetches) {
    try (SavedModelBundle model = JavacppUtils.loadSavedModelBundle(folder, tags, null, null)) {
      if (feed.isEmpty()) {
        return List.of();
      }
      ByteBuffer[] values = Arrays.stream(texts).map(UTF_8::encode).toArray(ByteBuffer[]::new);
      TF_Tensor[] input = {JavacppUtils.createStringTensor(new long[] {texts.length}, values).getKey()};
      return raw(run(model.getGraph(), model.getSession(), new String[] {feed}, input, fetches));
    }
  }

  @Override
  IntConsumer serve(Served served) {
    SavedModelBundle model = JavacppUtils.loadSavedModelBundle(served.folder, served.tags, null, null);
    TF_Graph graph = TF_Graph.newGraph();
    TF_Session codec = open(graph, served.codec);
    String[] call = {"call"};
    String[] stored = Stream.of(call, served.outputs).flatMap(Stream::of).toArray(String[]::new);
    return step -> {
      TF_Tensor[] number = {TF_Tensor.allocateTensor(TF_INT32, new long[0], Integer.BYTES)};
      TF_Tensor[] inputs = {};
      TF_Tensor[] outputs = {};
      try {
        new IntPointer(TF_TensorData(number[0])).put(step);
        inputs = run(graph, codec, call, number, served.inputs);
        outputs = run(model.getGraph(), model.getSession(), served.feeds, inputs, served.fetches);
        TF_Tensor[] all = Stream.of(number, outputs).flatMap(Stream::of).toArray(TF_Tensor[]::new);
        run(graph, codec, stored, all, NONE, "write");
      } finally {
        Stream.of(number, inputs, outputs).flatMap(Stream::of).forEach(TF_Tensor::close);
      }
    };
  }

  private static TF_Tensor[] run(
      TF_Graph graph,
      TF_Session session,
      String[] feeds,
      TF_Tensor[] inputs,
      String[] fetches,
      String... targets) {
    return JavacppUtils.runSession(
        session,
        null,
        inputs,
        operations(graph, feeds),
        indices(graph, feeds),
        operations(graph, fetches),
        indices(graph, fetches),
        operations(graph, targets));
  }

  private static List<byte[]> raw(TF_Tensor[] results) {
    List<byte[]> outputs = new ArrayList<>();
    for (TF_Tensor result : results) {
      byte[] data = new byte[(int) TF_TensorByteSize(result)];
      if (data.length > 0) {
        new BytePointer(TF_TensorData(result)).get(data);
      }
      outputs.add(data);
    }
    return outputs;
  }

  private static TF_Operation[] operations(TF_Graph graph, String[] names) {
    return Arrays.stream(names)
        .map(name -> JavacppUtils.getGraphOperationByName(graph, name).getKey())
        .toArray(TF_Operation[]::new);
  }

  private static int[] indices(TF_Graph graph, String[] names) {
    return Arrays.stream(names)
        .mapToInt(name -> JavacppUtils.getGraphOperationByName(graph, name).getValue())
        .toArray();
  }

  private static byte[] bytes(TF_Buffer buffer) {
    return buffer.length() == 0 ? new byte[0] : buffer.copyData();
  }
}
