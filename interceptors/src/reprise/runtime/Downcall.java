package reprise.runtime;

import android.os.Handler;
import android.os.Looper;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * One call by the app whose result is recorded.
 *
 * <p>What the callee does inside is muted: a replay does not make the call, so nothing in there may
 * leave a record. If it calls a listener before it returns, that is part of its value.
 *
 * <p>A shape, such as {@code -xl:I}, describes the method. It starts with {@code L} if a replay
 * makes the call too, or {@code U} if the call removes listeners. Each argument follows, as {@code
 * x} if it is filled in or {@code l} if it is a listener, and then the result's descriptor.
 */
final class Downcall {
  private static final String THREW = "threw";
  private static final String EFFECTS = "effects";
  private static final String RECEIVER = "receiver";

  private final Task task;
  private final int site;
  private final int ordinal;
  private final String shape;
  private final Object[] args;
  private final Object recorded;
  private List<Object> callbacks;

  /** The thread's muting to go back to after a callback. */
  private int muted;

  private Downcall(Task task, int site, String shape, Object[] args) {
    this.task = task;
    this.site = site;
    this.shape = shape;
    this.args = args;
    ordinal = task.nextOrdinal(site);
    recorded = Values.recorded(task, site, ordinal);
  }

  /** A whole downcall, for a hook that has more to do around it. */
  static Object make(int site, String shape, Object[] args, Callable<?> real) throws Throwable {
    Object result = Hooks.before(site, shape, args);
    if (result != Hooks.LIVE) {
      return result;
    }
    try {
      result = real.call();
    } catch (Throwable failure) {
      Hooks.threw(failure);
      throw failure;
    }
    return Hooks.after(result);
  }

  static Object before(int site, String shape, Object[] args) throws Throwable {
    Strand strand = Strand.current();
    Task task = Strand.observed();
    Downcall call = task == null ? null : new Downcall(task, site, shape, args);
    if (call != null) {
      call.noteListeners();
      if (call.recorded != Values.NONE && (!call.isLive() || is(call.recorded, THREW))) {
        Object result = call.replay();
        if (result != Hooks.LIVE) {
          return result;
        }
      }
    }
    for (int i = 1; call == null && strand.muted > 0 && i < args.length; i++) {
      if (shape.charAt(i) == 'l' && args[i] != null) {
        Upcalls.registerInside(args[i]);
      }
    }
    if (Session.plan != null && StandIns.isAmong(args)) {
      return StandIns.answer(shape);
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
    return replayed != Hooks.LIVE ? replayed : call.record(result, null);
  }

  static void threw(Throwable failure) {
    Downcall call = leave();
    if (call != null) {
      call.record(null, failure);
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

  /** The innermost recorded call in progress on the thread, or null. */
  static Downcall innermost(Strand strand) {
    for (int i = strand.downcalls.size() - 1; i >= 0; i--) {
      Downcall call = strand.downcalls.get(i);
      if (call != null) {
        return call;
      }
    }
    return null;
  }

  /** The callee calls a listener, which is the app's code and so is not muted. */
  void enterCallback(Strand strand, Struct callback) {
    if (callbacks == null) {
      callbacks = new ArrayList<>();
    }
    callbacks.add(callback);
    muted = strand.muted;
    strand.muted = 0;
  }

  void leaveCallback(Strand strand) {
    strand.muted = muted;
  }

  boolean isLive() {
    return shape.charAt(0) == 'L';
  }

  private boolean has(int index, char role) {
    return shape.charAt(index) == role;
  }

  /** A call that is given no listener, where it could be, sets its receiver's to none. */
  private void noteListeners() {
    boolean removes = has(0, 'U');
    boolean takesAny = false;
    boolean givenAny = false;
    for (int i = 1; i < args.length; i++) {
      takesAny |= has(i, 'l');
      if (has(i, 'l') && args[i] != null) {
        givenAny = true;
        if (removes) {
          Upcalls.remove(args[i], Sensors.topic(args));
        } else {
          Upcalls.register(site, args[0], args[i]).resume(Sensors.topic(args));
        }
      }
    }
    if (!givenAny && (removes || takesAny)) {
      Listener.removeAllFrom(args[0]);
    }
    for (int i = 1; givenAny && i < args.length; i++) {
      if (args[i] instanceof Handler || args[i] instanceof Looper) {
        Loop.adopt(args[i] instanceof Looper ? (Looper) args[i] : ((Handler) args[i]).getLooper());
      }
    }
  }

  private static boolean is(Object value, String type) {
    return value instanceof Struct && ((Struct) value).type.equals(type);
  }

  /** Returns what the app is to see of the result. */
  private Object record(Object result, Throwable failure) {
    Strand strand = Strand.current();
    boolean promised = Promises.isTask(result);
    strand.muted++;
    try {
      Object value;
      if (promised || (result != null && result == args[0])) {
        value = new Struct(promised ? Promises.TYPE : RECEIVER);
      } else {
        value = Forms.toValue(failure != null ? failure : result);
      }
      Log.value(task, site, ordinal, withEffects(value, failure != null));
    } catch (Forms.Unknown unknown) {
      String detail = "a " + unknown.getMessage() + " at " + Crashes.firstAppFrame(unknown);
      Session.deviate(Deviation.NOT_ENCODABLE, task.id, detail);
    } finally {
      strand.muted--;
    }
    return promised ? Promises.standIn(site, result) : result;
  }

  private Object withEffects(Object result, boolean threw) throws Forms.Unknown {
    List<Object> outputs = new ArrayList<>();
    for (int i = 1; i < args.length; i++) {
      if (has(i, 'x')) {
        outputs.add(Outputs.toValue(args[i]));
      }
    }
    if (!threw && outputs.isEmpty() && callbacks == null) {
      return result;
    }
    Struct effects = new Struct(threw ? THREW : EFFECTS).with("result", result);
    return effects.with("outputs", outputs).with("callbacks", callbacks);
  }

  /** Returns the recorded result or throws it. {@link Hooks#LIVE} if it cannot be rebuilt. */
  private Object replay() {
    Struct effects = is(recorded, EFFECTS) || is(recorded, THREW) ? (Struct) recorded : null;
    Object value = effects == null ? recorded : effects.get("result");
    Log.value(task, site, ordinal, recorded);
    if (effects != null && effects.get("callbacks") instanceof List) {
      for (Object callback : effects.list("callbacks")) {
        Upcalls.repeat(callback);
      }
    }
    if (is(value, Promises.TYPE)) {
      return Promises.standIn(site, null);
    }
    Strand strand = Strand.current();
    Object result;
    strand.muted++;
    try {
      for (int i = 1, next = 0; effects != null && i < args.length; i++) {
        if (has(i, 'x')) {
          Outputs.fill(args[i], effects.list("outputs").get(next++));
        }
      }
      result = is(value, RECEIVER) ? args[0] : Forms.toObject(value);
    } catch (RuntimeException | LinkageError unfit) {
      Session.fault(unfit);
      return Hooks.LIVE;
    } finally {
      strand.muted--;
    }
    if (is(recorded, THREW)) {
      throw Hidden.<RuntimeException>rethrow((Throwable) result);
    }
    StandIns.noteAnswer(args[0], shape, result);
    return result;
  }
}
