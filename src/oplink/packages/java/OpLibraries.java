package oplink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Loads the TensorFlow op libraries of every oplink jar on the class path. */
public final class OpLibraries {
  // A string constant is one object in the whole JVM, so this also orders copies of this class in
  // other class loaders, whose file locks would otherwise overlap.
  private static final Object LOCK = "oplink.OpLibraries.LOCK";
  /** The libraries that are loaded, by hash. Loading one from two paths breaks its kernels. */
  private static final Map<String, Path> LOADED = new LinkedHashMap<>();
  /** The hash of each file of the loaded bundles, by recipe and file name. */
  private static final Map<String, String> HASHES = new HashMap<>();

  private OpLibraries() {}

  /**
   * Starts TensorFlow and loads the op libraries. Call it before the first graph, tensor or model
   * is made. Any thread may call it, any number of times.
   *
   * @return the files of all op libraries loaded so far, in order
   * @throws IllegalStateException if they cannot be loaded; the message gives the cause and the fix
   */
  public static List<Path> load() {
    ClassLoader own = OpLibraries.class.getClassLoader();
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return load(context != null && context.getResource(Bundle.INDEX) != null ? context : own);
  }

  /** As {@link #load()}, for the jars and the TensorFlow that {@code classLoader} sees. */
  public static List<Path> load(ClassLoader classLoader) {
    synchronized (LOCK) {
      try {
        List<Bundle> found = Bundle.findAll(classLoader);
        if (found.isEmpty()) {
          throw new IllegalStateException(
              "No jar of op libraries is on the class path. Add the jar for "
                  + Host.platform()
                  + "; a fat jar must keep its folder "
                  + Bundle.ROOT
                  + ".");
        }
        Host host = Host.start(classLoader);
        for (Bundle bundle : choose(found, host.version)) {
          load(bundle, host);
        }
      } catch (IOException error) {
        throw new IllegalStateException("Cannot unpack the op libraries: " + error, error);
      }
      return new ArrayList<>(LOADED.values());
    }
  }

  private static void load(Bundle bundle, Host host) throws IOException {
    Path folder = null;
    for (String file : bundle.libraries) {
      String hash = bundle.hashes.get(file);
      if (!LOADED.containsKey(hash)) {
        folder = folder == null ? Cache.unpack(bundle) : folder;
        bundle.hashes.forEach((name, value) -> HASHES.put(bundle.recipe + "/" + name, value));
        host.load(folder.resolve(file), bundle);
        LOADED.put(hash, folder.resolve(file));
      }
    }
  }

  /** The bundles that fit this process. Every recipe must have one, and none may clash. */
  private static List<Bundle> choose(List<Bundle> found, String version) {
    Map<String, List<Bundle>> byRecipe =
        found.stream().collect(Collectors.groupingBy(b -> b.recipe, TreeMap::new, Collectors.toList()));
    Map<String, String> hashes = new HashMap<>(HASHES);
    List<Bundle> chosen = new ArrayList<>();
    for (List<Bundle> bundles : byRecipe.values()) {
      List<Bundle> fitting = fitting(bundles, version);
      for (Bundle bundle : fitting) {
        bundle.hashes.forEach(
            (file, hash) -> {
              if (!hash.equals(hashes.computeIfAbsent(bundle.recipe + "/" + file, key -> hash))) {
                throw new IllegalStateException(
                    String.format(
                        "Two builds of %s differ in %s, and a process can hold only one. Keep one"
                            + " jar of it, and rebuild a fat jar from clean; the class path has %s.",
                        bundle.recipe, file, list(fitting, b -> b.name)));
              }
            });
      }
      chosen.addAll(fitting);
    }
    return chosen;
  }

  private static List<Bundle> fitting(List<Bundle> ofOneRecipe, String version) {
    String recipe = ofOneRecipe.get(0).recipe;
    String platform = Host.platform();
    List<Bundle> here = new ArrayList<>(ofOneRecipe);
    here.removeIf(bundle -> !bundle.platform.equals(platform));
    if (here.isEmpty()) {
      throw new IllegalStateException(
          String.format(
              "This JVM runs on %s, and the class path has %s only for %s. Build it with"
                  + " --platform %1$s too.",
              platform, recipe, list(ofOneRecipe, b -> b.platform)));
    }
    List<Bundle> fitting = new ArrayList<>(here);
    fitting.removeIf(bundle -> !minor(bundle.tensorflow).equals(minor(version)));
    if (fitting.isEmpty()) {
      throw new IllegalStateException(
          String.format(
              "This process runs TensorFlow %s, but its jar of %s is for %s. Op libraries fit one"
                  + " minor version only: use the jar for your host, which `oplink list` names.",
              version, recipe, list(here, b -> "TensorFlow " + b.tensorflow + " (" + b.host + ")")));
    }
    return fitting;
  }

  private static String minor(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  private static String list(List<Bundle> bundles, Function<Bundle, String> describe) {
    return bundles.stream().map(describe).distinct().collect(Collectors.joining(" and "));
  }
}
