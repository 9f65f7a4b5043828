package reprise.runtime;

import android.content.Context;
import android.view.KeyEvent;
import android.view.View;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.InputConnection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Records what the soft keyboard does to a text field, and does it again.
 *
 * <p>The connection is wrapped where the input method manager keeps it, just before the keyboard's
 * message runs. That covers every kind of field alike, with no help from the field's class.
 */
final class Typing implements InvocationHandler {
  static final String TYPE = "text";
  static final Runnable WATCH = Typing::watch;

  private static final List<String> EDITS =
      Arrays.asList(
          "beginBatchEdit",
          "clearMetaKeyStates",
          "commitText",
          "deleteSurroundingText",
          "deleteSurroundingTextInCodePoints",
          "endBatchEdit",
          "finishComposingText",
          "performContextMenuAction",
          "performEditorAction",
          "replaceText",
          "sendKeyEvent",
          "setComposingRegion",
          "setComposingText",
          "setSelection");

  /** The wrapper in use. Old API levels hold it only softly. */
  private static Object wrapper;

  /** A connection of our own making, for when the system serves none. */
  private static InputConnection made;

  private static View madeFor;

  private final InputConnection inner;

  private Typing(InputConnection inner) {
    this.inner = inner;
  }

  private static void watch() {
    Object served = served();
    Object inner = served == null ? null : Hidden.innerConnection(served);
    if (inner != null && inner != wrapper) {
      Class<?>[] types = {InputConnection.class};
      Typing typing = new Typing((InputConnection) inner);
      wrapper = Proxy.newProxyInstance(Typing.class.getClassLoader(), types, typing);
      Hidden.setInnerConnection(served, wrapper);
    }
  }

  /** What the keyboard edits through, or null. */
  static InputConnection connection() {
    Object served = served();
    return served == null ? null : (InputConnection) Hidden.innerConnection(served);
  }

  private static Object served() {
    View[] roots = Hidden.roots();
    Object manager =
        roots.length == 0
            ? null
            : roots[0].getContext().getSystemService(Context.INPUT_METHOD_SERVICE);
    return manager == null ? null : Hidden.servedConnection(manager);
  }

  /** On replay, a real keyboard's edits are swallowed. */
  @Override
  public Object invoke(Object proxy, Method method, Object[] args) {
    if (EDITS.contains(method.getName()) && Inputs.isLive()) {
      if (!Session.takesInput()) {
        return true;
      }
      List<Object> values = new ArrayList<>();
      for (Object arg : args == null ? new Object[0] : args) {
        values.add(describe(arg));
      }
      Struct input = new Struct(TYPE).with("call", method.getName()).with("args", values);
      // ART gives an app that targets API 21 or less an empty array rather than null.
      boolean isKey = !values.isEmpty() && args[0] instanceof KeyEvent;
      Inputs.record(Passwords.mark(input, isKey ? (KeyEvent) args[0] : null));
    }
    Inputs.depth++;
    try {
      return Hidden.call(method, inner, args);
    } finally {
      Inputs.depth--;
    }
  }

  /** Text loses its spans, and a TextAttribute, which only describes suggestions, is left out. */
  private static Object describe(Object arg) {
    if (arg instanceof KeyEvent) {
      return Keys.describe((KeyEvent) arg);
    }
    return arg instanceof CharSequence ? arg.toString() : arg instanceof Integer ? arg : null;
  }

  /** Null while no field can take the edit. */
  static Inputs.Delivery prepare(Struct input) {
    String call = input.text("call");
    Object inner = connection();
    View root = Windows.focused();
    View field = root == null ? null : root.findFocus();
    if (inner == null && (field == null || !field.onCheckIsTextEditor())) {
      // The keyboard tidies up after a field that has already gone.
      return call.equals("finishComposingText") || call.endsWith("BatchEdit") ? () -> {} : null;
    }
    List<Object> args = new ArrayList<>();
    for (Object value : input.list("args")) {
      boolean key = value instanceof Struct;
      args.add(
          key
              ? Keys.rebuild((Struct) value)
              : value instanceof Long ? (Object) ((Long) value).intValue() : value);
    }
    Method method = edit(call, args.size());
    Object connection = inner != null ? inner : connect(field);
    if (method == null || connection == null) {
      return null;
    }
    Object[] fitting = args.subList(0, method.getParameterTypes().length).toArray();
    return () -> Hidden.call(method, connection, fitting);
  }

  private static InputConnection connect(View field) {
    if (madeFor != field) {
      madeFor = field;
      made = field.onCreateInputConnection(new EditorInfo());
    }
    return made;
  }

  /** The overload with the most parameters that fit: an older API level has no TextAttribute. */
  private static Method edit(String name, int arguments) {
    Method best = null;
    for (Method method : InputConnection.class.getMethods()) {
      int parameters = method.getParameterTypes().length;
      if (EDITS.contains(name) && method.getName().equals(name) && parameters <= arguments) {
        best = best == null || parameters > best.getParameterTypes().length ? method : best;
      }
    }
    return best;
  }
}
