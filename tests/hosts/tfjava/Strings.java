import static org.tensorflow.internal.c_api.global.tensorflow.*;

import java.util.ArrayList;
import java.util.List;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.tensorflow.EagerSession;
import org.tensorflow.Operand;
import org.tensorflow.TensorFlow;
import org.tensorflow.internal.c_api.*;
import org.tensorflow.op.Ops;
import org.tensorflow.types.TFloat32;
import org.tensorflow.types.TString;

/** Calls every native method that oplink defines, and prints what each did. */
public final class Strings {
  static {
    TensorFlow.version();
  }

  static final String LONG = "a text that is too long for the string's own 24 bytes";
  static final BytePointer TEXT = new BytePointer(LONG);
  static int references;

  static final tstring_owner_ref_t REF =
      new tstring_owner_ref_t() {
        @Override
        public void call(TStringOwnerCApi owner) {
          references += owner.obj().address() == TEXT.address() ? 1 : 1000;
        }
      };
  static final tstring_owner_unref_t UNREF =
      new tstring_owner_unref_t() {
        @Override
        public boolean call(TStringOwnerCApi owner) {
          return --references == 0;
        }
      };
  static final TStringOwnerCApi OWNER = new TStringOwnerCApi().ref(REF).unref(UNREF).obj(TEXT);

  static void say(String what, Object... values) {
    System.out.println("> " + what + " " + java.util.Arrays.asList(values));
  }

  static TF_TString empty() {
    TF_TString string = new TF_TString();
    TF_TString_Init(string);
    return string;
  }

  static TF_TString view() {
    TF_TString string = empty();
    TF_TString_AssignViewWithOwner(string, TEXT, LONG.length(), OWNER);
    return string;
  }

  static void show(String what, TF_TString string) {
    byte[] bytes = new byte[(int) TF_TString_GetSize(string)];
    TF_TString_GetDataPointer(string).get(bytes);
    say(what, TF_TString_GetType(string), new String(bytes), references);
    TF_TString_Dealloc(string);
  }

  static void change(String what, java.util.function.Consumer<TF_TString> change) {
    TF_TString string = view();
    change.accept(string);
    show(what, string);
  }

  public static void main(String[] args) throws Exception {
    say("version", TensorFlow.version());
    change("view", s -> {});
    change("dealloc", s -> TF_TString_Dealloc(s));
    change("dealloc by the core", s -> TF_StringDealloc(s));
    change("copy", s -> TF_TString_Copy(s, TEXT.getPointer(2), 30));
    change("copy text", s -> TF_TString_Copy(s, "short", 5));
    change("append", s -> TF_TString_AppendN(s, TEXT, 6));
    change("append text", s -> TF_TString_AppendN(s, "!?", 1));
    change("append string", s -> TF_TString_Append(s, s));
    change("plain view", s -> TF_TString_AssignView(s, TEXT, 6));
    change("reserve", s -> TF_TString_Reserve(s, 100));
    change("reserve more", s -> TF_TString_ReserveAmortized(s, 100));
    change("resize", s -> TF_TString_Resize(s, 60, (byte) '.').put((byte) 'A'));
    change("shorten", s -> TF_TString_ResizeUninitialized(s, 3).put((byte) 'A'));
    change("write", s -> TF_TString_GetMutableDataPointer(s).put((byte) 'A'));
    change("view of text", s -> { TF_TString_AssignView(s, "", 0); TF_TString_Copy(s, "x", 1); });
    change("owned view of text", s -> {
      TF_TString_AssignViewWithOwner(s, "", 0, OWNER);
      TF_TString_Copy(s, "x", 1);
    });

    TF_TString first = view(), second = empty(), third = empty();
    TF_TString_Assign(second, first);
    TF_TString_Move(third, first);
    show("assigned", second);
    show("moved", third);

    // The end of a short string lies where a view has its owner.
    TF_TString_Copy(first, "twenty-two characters!", 22);
    TF_TString_AssignView(first, TEXT, 6);
    say("no owner", first.u_view().owner_ref() == null);
    TF_StringDealloc(first);

    TF_TString_View views = new TF_TString_View(2), one = new TF_TString_View();
    views.getPointer(1).size(6 << 2 | TF_TSTR_VIEW).ptr(TEXT).owner_ref(OWNER);
    one.put(views.getPointer(1));
    say("sizes", views.sizeof(), OWNER.sizeof(), Loader.offsetof(TStringOwnerCApi.class, "obj"));
    TStringOwnerCApi owner = empty().u_view(one).u_view().owner_ref();
    say("same owner", owner.equals(OWNER), new TF_TString_Union().view(one).view().owner_ref().equals(OWNER));
    TStringOwnerCApi second_owner = new TStringOwnerCApi(2).getPointer(1);
    second_owner.ref(owner.ref()).unref(owner.unref());
    second_owner.ref().call(owner);
    second_owner.ref().call(owner);
    say("called", second_owner.unref().call(owner), second_owner.unref().call(owner), references);

    for (int n = 0; n < 100; n++) { // a closed callback frees its slot
      new tstring_owner_ref_t() {}.close();
    }
    try {
      new TStringOwnerCApi((org.bytedeco.javacpp.Pointer) null).obj();
    } catch (NullPointerException error) {
      say("null", error.getClass().getName());
    }

    // Many threads meet in the core's thread pools and their locks.
    List<String> results = java.util.Collections.synchronizedList(new ArrayList<>());
    List<Thread> threads = new ArrayList<>();
    for (int n = 0; n < 4; n++) {
      threads.add(new Thread(() -> {
        try (EagerSession session = EagerSession.create()) {
          Ops tf = Ops.create(session);
          for (int round = 0; round < 20; round++) {
            Operand<TFloat32> ones = tf.fill(tf.array(200, 200), tf.constant(1f));
            Operand<TFloat32> sum = tf.reduceSum(tf.linalg.matMul(ones, ones), tf.array(0, 1));
            TString words = tf.strings.stringSplit(tf.array(LONG + "|" + LONG), tf.constant("|")).values().asTensor();
            results.add(sum.asTensor().getFloat() + " " + words.getObject(1));
          }
        }
      }));
      threads.get(n).start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
    say("threads", results.size(), new java.util.TreeSet<>(results));
  }
}
