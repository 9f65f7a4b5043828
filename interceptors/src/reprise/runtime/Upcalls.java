package reprise.runtime;

import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Callbacks into the app whose arguments are recorded.
 *
 * <p>A listener is named when a downcall registers it. A replay makes no real registration, so it
 * calls the listener itself, at each recorded turn and on the recorded looper.
 */
final class Upcalls {
  private static final IdentityTable<Name> REGISTERED = new IdentityTable<>();

  /** By name; filled on replay only, where nothing else keeps a listener alive. */
  private static final ConcurrentHashMap<Long, Object> LISTENERS = new ConcurrentHashMap<>();

  private static Step summoned;

  private Upcalls() {}

  static void register(int site, Object listener) {
    if (listener != null) {
      Name name = REGISTERED.putIfAbsent(listener, Names.next(site, Name.of(listener.getClass())));
      if (Session.mode.followsValues()) {
        LISTENERS.put(name.id, listener);
      }
    }
  }

  static int enter(Object listener, String method, Object[] args) {
    Strand strand = Strand.current();
    Name name = REGISTERED.get(listener);
    Task carrier = strand.task;
    boolean fromFramework =
        carrier == null || (carrier.kind == Kind.FRAMEWORK_MESSAGE && !strand.ranAppCode);
    if (name == null || !fromFramework || strand.muted > 0) {
      return Jobs.INLINE;
    }
    if (Session.isStrict()) {
      return Jobs.SKIP;
    }
    Struct payload = new Struct("upcall").with("method", method);
    try {
      payload.with("args", Forms.toValues(args));
    } catch (Forms.Unknown unknown) {
      Session.deviate(Deviation.NOT_ENCODABLE, 0, "a " + unknown.getMessage() + " in " + method);
      return Jobs.INLINE;
    }
    if (carrier != null) {
      Schedule.end(strand, Schedule.CARRIER);
    }
    Schedule.begin(strand, Kind.UPCALL, name, null, payload);
    return Jobs.TASK;
  }

  /** False if the app has not registered the listener yet. */
  static boolean deliver(Strand strand, Step step) {
    Object listener = LISTENERS.get(step.name);
    if (listener == null) {
      return false;
    }
    Struct payload = (Struct) step.payload;
    Method method = find(listener, payload.text("method"));
    Object[] args = ((List<?>) Forms.toObject(payload.get("args"))).toArray();
    Schedule.begin(strand, Kind.UPCALL, REGISTERED.get(listener), step, payload);
    try {
      Hidden.call(method, listener, args);
    } finally {
      Schedule.end(strand);
    }
    return true;
  }

  /** For a callback that came on a thread of the framework's, which a replay does not have. */
  static synchronized void deliverOffLooper(Step step) {
    if (step != summoned && LISTENERS.containsKey(step.name)) {
      summoned = step;
      Runnable deliver =
          () -> {
            if (Turnstile.await(Strand.current(), step)) {
              deliver(Strand.current(), step);
            }
          };
      new Thread(deliver, "reprise-upcall").start();
    }
  }

  private static Method find(Object listener, String signature) {
    for (Class<?> type = listener.getClass(); type != null; type = type.getSuperclass()) {
      for (Method method : type.getDeclaredMethods()) {
        if (signature.startsWith(signature(method))) {
          method.setAccessible(true);
          return method;
        }
      }
    }
    for (Method method : listener.getClass().getMethods()) {
      if (signature.startsWith(signature(method))) {
        return method;
      }
    }
    throw new IllegalArgumentException(listener.getClass() + " has no method " + signature);
  }

  /** An array class's name spells its element as a descriptor does. */
  private static String signature(Method method) {
    StringBuilder text = new StringBuilder(method.getName()).append('(');
    for (Class<?> parameter : method.getParameterTypes()) {
      String array = java.lang.reflect.Array.newInstance(parameter, 0).getClass().getName();
      text.append(array.substring(1).replace('.', '/'));
    }
    return text.append(')').toString();
  }
}
