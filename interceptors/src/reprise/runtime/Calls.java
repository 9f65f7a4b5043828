package reprise.runtime;

import android.util.Base64;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Calls one method of the app with inputs that the host chose, on the main thread.
 *
 * <p>A recorded call is an input like a tap, and what it throws is the app's crash. A probed call
 * is recorded nowhere, and gives the host its path and how it ended.
 */
final class Calls {
  static final String TYPE = "call";

  /** A driver throws one of these to discard its inputs. JUnit's assumptions throw the last two. */
  private static final String[] DISCARDS = {
    "Discard", "AssumptionViolatedException", "TestAbortedException"
  };

  private final JSONObject call;
  private final Object receiver;
  private final Object[] arguments;
  private Method method;
  private Constructor<?> constructor;

  /** A tick that runs the app's code, so that the loop must neither mute it nor catch for it. */
  interface Input extends Runnable {}

  private Calls(String json) throws JSONException, ReflectiveOperationException {
    call = new JSONObject(json);
    Class<?> owner = CallInputs.type(call.getString("class"));
    // Its initialiser is no part of the call.
    Class.forName(owner.getName(), true, owner.getClassLoader());
    CallInputs inputs = new CallInputs(call.getJSONArray("objects"));
    Class<?>[] types = new Class<?>[call.getJSONArray("parameters").length()];
    arguments = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = CallInputs.type(call.getJSONArray("parameters").getString(i));
      arguments[i] = inputs.value(types[i], call.getJSONArray("arguments").getLong(i));
    }
    receiver = call.isNull("receiver") ? null : inputs.value(owner, call.getLong("receiver"));
    if (call.getString("method").equals("<init>")) {
      constructor = owner.getDeclaredConstructor(types);
      constructor.setAccessible(true);
    } else {
      method = owner.getDeclaredMethod(call.getString("method"), types);
      method.setAccessible(true);
    }
  }

  /** From the control thread. The host learns what came of it by letting the app settle. */
  static void record(String method, String json) {
    Struct input = new Struct(TYPE).with("method", method).with("inputs", json);
    Loop.main.tick(
        (Input)
            () -> {
              Inputs.record(input);
              prepare(input).run();
            },
        0);
  }

  static Inputs.Delivery prepare(Struct input) {
    return () -> {
      Calls call;
      try {
        call = new Calls(input.text("inputs"));
      } catch (JSONException | ReflectiveOperationException | IllegalArgumentException unfit) {
        Session.deviate(
            Deviation.LOST_TARGET, 0, input.text("method") + " cannot be called: " + unfit);
        return;
      }
      Throwable thrown = call.make();
      if (thrown != null && !isAny(thrown, DISCARDS) && !call.allows(thrown)) {
        throw Hidden.<RuntimeException>rethrow(thrown);
      }
    };
  }

  /** In a tick, where nothing is recorded. */
  static JSONObject probe(String json, int steps) throws JSONException {
    JSONObject reply = new JSONObject().put("path", "");
    try {
      PathLog.close();
      Calls call = new Calls(json);
      PathLog log = PathLog.ofCall(steps);
      Throwable thrown;
      try {
        thrown = call.make();
      } finally {
        reply.put("path", Base64.encodeToString(log.take(), Base64.NO_WRAP));
      }
      String ending = log.exceeded != null ? log.exceeded : call.ending(thrown);
      return reply
          .put("ending", ending)
          .put("detail", ending.equals("threw") ? stack(thrown) : null);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError unfit) {
      Object cause = unfit.getCause() != null ? unfit.getCause() : unfit;
      return reply.put("ending", "unfit").put("detail", cause.toString());
    }
  }

  /** Returns what the method threw, or null. */
  private Throwable make() {
    try {
      if (method != null) {
        method.invoke(receiver, arguments);
      } else {
        constructor.newInstance(arguments);
      }
      return null;
    } catch (InvocationTargetException thrown) {
      return thrown.getCause();
    } catch (ReflectiveOperationException unfit) {
      throw new IllegalArgumentException(unfit);
    }
  }

  private String ending(Throwable thrown) {
    if (thrown != null && isAny(thrown, DISCARDS)) {
      return "discarded";
    }
    if (thrown == null || allows(thrown)) {
      return "returned";
    }
    return thrown instanceof OutOfMemoryError ? "memory" : "threw";
  }

  /** A checked exception that the method declares by a narrow type is part of its contract. */
  private boolean allows(Throwable thrown) {
    boolean isChecked = !(thrown instanceof RuntimeException || thrown instanceof Error);
    for (Class<?> declared :
        method != null ? method.getExceptionTypes() : constructor.getExceptionTypes()) {
      if (isChecked && declared.isInstance(thrown) && !declared.isAssignableFrom(Exception.class)) {
        return true;
      }
    }
    JSONArray allowed = call.optJSONArray("allowed");
    for (int i = 0; allowed != null && i < allowed.length(); i++) {
      if (isAny(thrown, allowed.optString(i))) {
        return true;
      }
    }
    return false;
  }

  /** Whether its class or a superclass has one of these names, with or without its package. */
  private static boolean isAny(Throwable thrown, String... names) {
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      for (String name : names) {
        if (("." + type.getName()).replace('$', '.').endsWith("." + name.replace('$', '.'))) {
          return true;
        }
      }
    }
    return false;
  }

  private static String stack(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
