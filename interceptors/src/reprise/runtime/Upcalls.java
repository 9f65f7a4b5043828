package reprise.runtime;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * Callbacks into the app whose arguments are recorded.
 *
 * <p>A listener is named when a downcall registers it. A replay makes no real registration, so it
 * calls the listener itself, at each recorded turn and on the recorded looper.
 */
final class Upcalls {
  /** The token of a callback made inside a downcall. */
  static final int NESTED = 3;

  /** Stands for the object that the listener was registered on, such as a camera. */
  private static final String SOURCE = "source";

  private static final IdentityTable<Listener> REGISTERED = new IdentityTable<>();

  private static final IdentityTable<Boolean> INSIDE = new IdentityTable<>();

  /** Filled on replay only. */
  private static final ConcurrentHashMap<Long, Listener> BY_NAME = new ConcurrentHashMap<>();

  private static Executor threads;
  private static Step summoned;

  private Upcalls() {}

  static Listener register(int site, Object object) {
    return register(site, null, object);
  }

  static Listener register(int site, Object source, Object object) {
    // A proxy's class is numbered in the order of creation.
    String text = Proxy.isProxyClass(object.getClass()) ? "listener" : Name.of(object.getClass());
    Listener named = new Listener(Names.next(site, text));
    Listener listener = REGISTERED.putIfAbsent(object, named);
    listener.attach(object, source);
    if (Session.mode.followsValues()) {
      BY_NAME.put(listener.name.id, listener);
    }
    return listener;
  }

  /** For a listener that a callee registers for itself, which a replay does not have. */
  static void registerInside(Object object) {
    INSIDE.put(object, true);
  }

  static void remove(Object object, int topic) {
    Listener listener = REGISTERED.get(object);
    if (listener != null) {
      listener.remove(topic);
    }
  }

  static int enter(Object object, String method, Object[] args) {
    Listener listener = object == null ? null : REGISTERED.get(object);
    if (listener == null && (object == null || INSIDE.get(object) == null)) {
      return Jobs.INLINE;
    }
    Strand strand = Strand.current();
    int topic = Sensors.topic(args);
    if (topic != 0 && strand.loop != null && strand.loop.isBetweenMessages()) {
      // Sensors share the looper's poll with input, whose task may still be open.
      strand.loop.closeOpen();
    }
    Task carrier = strand.task;
    Downcall call = strand.muted > 0 ? Downcall.innermost(strand) : null;
    boolean nested = call != null;
    boolean fromOutside = carrier == null || onlyCarries(strand, carrier);
    if (listener == null) {
      return nested || !fromOutside ? Jobs.INLINE : mute(strand);
    }
    if (nested ? call.isLive() : !fromOutside) {
      return Jobs.INLINE;
    }
    if (!nested && Session.isStrict()) {
      return Jobs.SKIP;
    }
    Struct payload = describe(strand, listener, method, args);
    if (payload == null) {
      return Jobs.INLINE;
    }
    if (nested) {
      call.enterCallback(strand, payload.with("listener", listener.name.id));
      return NESTED;
    }
    if (listener.removals(topic) > 0) {
      payload.with("removals", listener.removals(topic));
    }
    if (carrier != null) {
      Schedule.end(strand, Schedule.CARRIER);
    }
    Schedule.begin(strand, Kind.UPCALL, listener.name, null, payload);
    return Jobs.TASK;
  }

  /** A library may post from a binder's thread, and then the message is the library's own. */
  private static boolean onlyCarries(Strand strand, Task task) {
    return task.kind == Kind.FRAMEWORK_MESSAGE
        ? !strand.ranAppCode
        : task.kind == Kind.APP_MESSAGE && Strand.isStray(task.name.creator);
  }

  private static int mute(Strand strand) {
    if (strand.task != null) {
      Schedule.end(strand, Schedule.CARRIER);
    }
    strand.muted++;
    return Jobs.MUTED;
  }

  static void leaveNested() {
    Strand strand = Strand.current();
    Downcall.innermost(strand).leaveCallback(strand);
  }

  /** Null, and a note in the log, if an argument has no form. */
  private static Struct describe(Strand strand, Listener listener, String method, Object[] args) {
    Object source = listener.source();
    List<Object> values = new ArrayList<>(args.length);
    strand.muted++;
    try {
      for (Object arg : args) {
        Object value =
            arg != null && arg == source ? new Struct(SOURCE) : Cameras.lent(source, arg);
        values.add(value != null ? value : Forms.toValue(arg));
      }
      return new Struct("upcall").with("method", method).with("args", values);
    } catch (Forms.Unknown unknown) {
      Session.deviate(Deviation.NOT_ENCODABLE, 0, "a " + unknown.getMessage() + " in " + method);
      return null;
    } finally {
      strand.muted--;
    }
  }

  /** Null, and the end of the run, if they cannot be rebuilt. */
  private static Object[] arguments(Strand strand, Listener listener, Object payload) {
    strand.muted++;
    try {
      List<?> values = ((Struct) payload).list("args");
      Object[] args = new Object[values.size()];
      for (int i = 0; i < args.length; i++) {
        Object value = values.get(i);
        String type = value instanceof Struct ? ((Struct) value).type : "";
        if (type.equals(Cameras.LENT)) {
          args[i] = Cameras.fill(listener.source(), (Struct) value);
        } else {
          args[i] = type.equals(SOURCE) ? listener.source() : Forms.toObject(value);
        }
      }
      return args;
    } catch (RuntimeException | LinkageError unfit) {
      Session.fault(unfit);
      return null;
    } finally {
      strand.muted--;
    }
  }

  /** False if the app has not registered the listener yet. */
  static boolean deliver(Strand strand, Step step) {
    Listener listener = BY_NAME.get(step.name);
    if (listener == null) {
      return false;
    }
    Object decoded = Deferred.resolve(step.payload);
    Object[] args = arguments(strand, listener, decoded);
    if (args == null) {
      return true;
    }
    Struct payload = (Struct) decoded;
    Method method = listener.method(payload.text("method"));
    int removals = payload.get("removals") == null ? 0 : payload.integer("removals");
    boolean removed = !Session.isStrict() && listener.removals(Sensors.topic(args)) > removals;
    if (method == null || removed) {
      Watchdog.giveUp(step, listener.name.text + " was no longer listening");
      return true;
    }
    Schedule.begin(strand, Kind.UPCALL, listener.name, step, payload);
    try {
      Hidden.call(method, listener.object(), args);
    } finally {
      Schedule.end(strand);
    }
    return true;
  }

  /** Repeats a callback that a downcall made before it returned. */
  static void repeat(Object callback) {
    Listener listener = BY_NAME.get(((Struct) callback).number("listener").longValue());
    Method method = listener == null ? null : listener.method(((Struct) callback).text("method"));
    Object[] args = method == null ? null : arguments(Strand.current(), listener, callback);
    if (args != null) {
      Hidden.call(method, listener.object(), args);
    }
  }

  /** For a callback that came on a thread of the framework's, which a replay does not have. */
  static synchronized void deliverOffLooper(Step step) {
    if (step != summoned && BY_NAME.containsKey(step.name)) {
      summoned = step;
      if (threads == null) {
        threads = Executors.newCachedThreadPool(work -> new Thread(work, "reprise-upcall"));
      }
      threads.execute(
          () -> {
            if (Turnstile.await(Strand.current(), step)) {
              deliver(Strand.current(), step);
            }
          });
    }
  }
}
