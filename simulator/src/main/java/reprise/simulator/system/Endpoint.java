package reprise.simulator.system;

import android.os.Binder;
import android.os.IInterface;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import reprise.simulator.link.Forwarder;

/**
 * A binder whose interface, whichever it is asked for, is answered by plain objects.
 *
 * <p>A call goes to the public method of the same name, ignoring suffixes such as {@code AsUser},
 * with arguments fitted by {@link Call}. Any other call gets an empty answer, as from a phone with
 * nothing on it. Calls run on the caller's thread, holding the system's one lock.
 */
final class Endpoint extends Binder {
  /** Guards all of the system server's state. */
  static final Object LOCK = new Object();

  private static final Pattern SUFFIX = Pattern.compile("(AsUser|ForUser|WithFeature|ForDevice)$");

  private static final Map<String, MethodType> TYPES = new ConcurrentHashMap<>();

  private record Answerer(Object target, Method method) {}

  private final Map<String, Answerer> answerers = new HashMap<>();
  private final Map<String, IInterface> proxies = new HashMap<>();

  /** An object of the given binder interface, answered by {@code targets}. */
  static <T> T of(Class<T> type, Object... targets) {
    Endpoint endpoint = new Endpoint();
    endpoint.answerWith(targets);
    return type.cast(endpoint.queryLocalInterface(type.getName()));
  }

  /** Adds to the objects that answer. */
  void answerWith(Object... targets) {
    synchronized (LOCK) {
      for (Object target : targets) {
        for (Method method : target.getClass().getDeclaredMethods()) {
          if (Modifier.isPublic(method.getModifiers())) {
            method.setAccessible(true);
            answerers.put(method.getName(), new Answerer(target, method));
          }
        }
      }
    }
  }

  void forgetAnswers() {
    answerers.clear();
  }

  @Override
  public IInterface queryLocalInterface(String descriptor) {
    Forwarder.Handler handler =
        (name, signature, arguments) -> {
          if (name.equals("asBinder")) {
            return this;
          }
          MethodType type = TYPES.computeIfAbsent(signature, Endpoint::parse);
          return answer(new Call(descriptor, name, type, arguments));
        };
    synchronized (LOCK) {
      return proxies.computeIfAbsent(descriptor, name -> (IInterface) Forwarder.of(name, handler));
    }
  }

  /** Whether the call asks for a further binder, which can be as empty as this one. */
  private static boolean opensSession(Call call) {
    return IInterface.class.isAssignableFrom(call.type().returnType())
        && call.name().matches("(create|open).*|connect|getController");
  }

  private static MethodType parse(String signature) {
    return MethodType.fromMethodDescriptorString(signature, Endpoint.class.getClassLoader());
  }

  private Object answer(Call call) throws Throwable {
    String name = call.name();
    synchronized (LOCK) {
      Answerer answerer = answerers.get(name);
      answerer = answerer != null ? answerer : answerers.get(SUFFIX.matcher(name).replaceAll(""));
      if (answerer == null && opensSession(call)) {
        return of(call.type().returnType());
      } else if (answerer == null) {
        Unanswered.note(call);
        return call.adapt(null);
      }
      try {
        Object[] fitted = call.fit(answerer.method.getParameterTypes());
        Object answer = answerer.method.invoke(answerer.target, fitted);
        return answer == null && call.type().returnType().isArray() ? null : call.adapt(answer);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
  }
}
