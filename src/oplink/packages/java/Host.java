package oplink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Locale;

/** The TensorFlow of this process. It is reached by reflection, so that one jar serves them all. */
final class Host {
  private static final String TENSORFLOW = "org.tensorflow.TensorFlow";
  private static final String C_API = "org.tensorflow.internal.c_api.global.tensorflow";
  private static final String STATUS = "org.tensorflow.internal.c_api.TF_Status";
  private static final String BYTES = "org.bytedeco.javacpp.BytePointer";
  private static final String DJL_ENGINE = "ai.djl.tensorflow.engine.TfEngine";

  final String version;
  private final ClassLoader classLoader;

  private Host(ClassLoader classLoader) throws ReflectiveOperationException {
    this.classLoader = classLoader;
    if (has(DJL_ENGINE)) {
      // DJL's engine knows where its core is, so it must start first.
      Class<?> engines = type("ai.djl.engine.Engine");
      engines.getMethod("getEngine", String.class).invoke(null, "TensorFlow");
      Object text = type(C_API).getMethod("TF_Version").invoke(null);
      version = (String) type(BYTES).getMethod("getString").invoke(text);
    } else if (has(TENSORFLOW)) {
      version = (String) type(TENSORFLOW).getMethod("version").invoke(null);
    } else {
      throw new IllegalStateException(
          "TensorFlow is not on the class path. Add TF Java, or DJL's TensorFlow engine.");
    }
  }

  static Host start(ClassLoader classLoader) {
    try {
      return new Host(classLoader);
    } catch (ReflectiveOperationException | LinkageError error) {
      throw new IllegalStateException(
          String.format(
              "TensorFlow itself did not start: %s. Check that its native jar for %s is on the"
                  + " class path.",
              cause(error), platform()),
          cause(error));
    }
  }

  /** This JVM's platform, spelled as oplink's --platform is. */
  static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String processor = System.getProperty("os.arch").toLowerCase(Locale.ROOT);
    return system.replaceFirst("^(mac|darwin)$", "macosx")
        + "-"
        + processor.replace("amd64", "x86_64").replace("aarch64", "arm64");
  }

  void load(Path library, Bundle bundle) {
    try {
      if (has(C_API)) {
        loadThroughCApi(library);
      } else {
        type(TENSORFLOW).getMethod("loadLibrary", String.class).invoke(null, library.toString());
      }
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(
          String.format(
              "TensorFlow %s did not load %s, which was made for %s: %s. The file is there and"
                  + " sound, so this is probably another host; `oplink doctor` finds the cause.",
              version, library, bundle.host, cause(error).getMessage()),
          cause(error));
    }
  }

  /**
   * TensorFlow.loadLibrary would not do: it throws for a library that holds only kernels, and before
   * JDK 18 it passes the path in the ANSI code page, where TensorFlow expects UTF-8.
   */
  private void loadThroughCApi(Path library) throws ReflectiveOperationException {
    Charset charset =
        platform().startsWith("linux")
            ? Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"))
            : UTF_8;
    byte[] bytes = (library + "\0").getBytes(charset);
    Object path = type(BYTES).getConstructor(byte[].class).newInstance((Object) bytes);
    Object status = type(STATUS).getMethod("newStatus").invoke(null);
    try {
      type(C_API).getMethod("TF_LoadLibrary", type(BYTES), type(STATUS)).invoke(null, path, status);
      type(STATUS).getMethod("throwExceptionIfNotOK").invoke(status);
    } finally {
      type(STATUS).getMethod("close").invoke(status);
      type(BYTES).getMethod("close").invoke(path);
    }
  }

  private boolean has(String className) {
    return classLoader.getResource(className.replace('.', '/') + ".class") != null;
  }

  private Class<?> type(String className) throws ClassNotFoundException {
    return Class.forName(className, true, classLoader);
  }

  private static Throwable cause(Throwable error) {
    return error instanceof InvocationTargetException ? error.getCause() : error;
  }
}
