package reprise.runtime;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/**
 * One call by the app whose result is recorded.
 *
 * <p>What the callee does inside is muted: a replay does not make the call, so nothing in there may
 * leave a record.
 */
final class Downcall {
  private static final String THREW = "threw";
  private static final String FILLED = "filled";

  private final Task task;
  private final int site;
  private final int ordinal;
  private final String shape;
  private final Object[] args;
  private final Object recorded;

  private Downcall(Task task, int site, String shape, Object[] args) {
    this.task = task;
    this.site = site;
    this.shape = shape;
    this.args = args;
    ordinal = task.nextOrdinal(site);
    recorded = Values.recorded(task, site, ordinal);
  }

  static Object before(int site, String shape, Object[] args) throws Throwable {
    Strand strand = Strand.current();
    Task task = Strand.observed();
    Downcall call = task == null ? null : new Downcall(task, site, shape, args);
    if (call != null) {
      for (int i = shape.indexOf('l'); i > 0; i = shape.indexOf('l', i + 1)) {
        Upcalls.register(site, args[i]);
      }
      if (call.recorded != Values.NONE && (shape.charAt(0) != 'L' || call.hasThrown())) {
        Object result = call.replay();
        if (result instanceof Throwable && call.hasThrown()) {
          throw (Throwable) result;
        }
        if (result != Hooks.LIVE) {
          return result;
        }
      }
    }
    strand.downcalls.add(call);
    strand.muted++;
    return Hooks.LIVE;
  }

  static Object after(Object result) {
    Downcall call = leave();
    if (call == null) {
      return result;
    }
    Object replayed = call.recorded == Values.NONE ? Hooks.LIVE : call.replay();
    if (replayed != Hooks.LIVE) {
      return replayed;
    }
    call.record(result);
    return result;
  }

  static void threw(Throwable failure) {
    Downcall call = leave();
    if (call != null) {
      Struct struct = new Struct(THREW).with("class", failure.getClass().getName());
      call.log(struct.with("message", failure.getMessage()));
    }
  }

  private static Downcall leave() {
    Strand strand = Strand.current();
    ArrayList<Downcall> calls = strand.downcalls;
    if (calls.isEmpty()) {
      return null;
    }
    strand.muted--;
    return calls.remove(calls.size() - 1);
  }

  private boolean hasThrown() {
    return is(THREW);
  }

  private boolean is(String type) {
    return recorded instanceof Struct && ((Struct) recorded).type.equals(type);
  }

  private void record(Object result) {
    try {
      Object value = Forms.toValue(result);
      List<Object> filled = new ArrayList<>();
      for (int i = shape.indexOf('x'); i > 0; i = shape.indexOf('x', i + 1)) {
        filled.add(Forms.toValue(args[i]));
      }
      log(filled.isEmpty() ? value : new Struct(FILLED).with("result", value).with("args", filled));
    } catch (Forms.Unknown unknown) {
      Session.deviate(
          Deviation.NOT_ENCODABLE,
          task.id,
          "a " + unknown.getMessage() + " at " + Crashes.firstAppFrame(unknown));
    }
  }

  /** The recorded result or exception, or {@link Hooks#LIVE} if it cannot be rebuilt. */
  private Object replay() {
    try {
      Object result;
      if (hasThrown()) {
        result = Forms.toThrowable((Struct) recorded);
      } else if (is(FILLED)) {
        fill(((Struct) recorded).list("args"));
        result = Forms.toObject(((Struct) recorded).get("result"));
      } else {
        result = Forms.toObject(recorded);
      }
      log(recorded);
      return result;
    } catch (RuntimeException unfit) {
      Session.fault(unfit);
      return Hooks.LIVE;
    }
  }

  @SuppressWarnings("unchecked")
  private void fill(List<?> values) {
    int next = 0;
    for (int i = shape.indexOf('x'); i > 0; i = shape.indexOf('x', i + 1)) {
      Object source = Forms.toObject(values.get(next++));
      if (args[i] instanceof List) {
        ((List<Object>) args[i]).clear();
        ((List<Object>) args[i]).addAll((List<?>) source);
      } else if (args[i] != null) {
        int length = Math.min(Array.getLength(source), Array.getLength(args[i]));
        System.arraycopy(source, 0, args[i], 0, length);
      }
    }
  }

  private void log(Object value) {
    Log.value(task, site, ordinal, value);
  }
}
