package reprise.runtime;

import android.os.Handler;
import android.os.Looper;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executor;

/**
 * The Tasks of Play services, as the results of downcalls.
 *
 * <p>The app gets a task of the runtime's making, when recording too, and an upcall completes it.
 * These classes are in the APK if anywhere, so they are reached by reflection.
 */
final class Promises {
  static final String TYPE = "Task";

  private static final String PACKAGE = "com.google.android.gms.tasks.";

  /** How a task ended. It is public for the sake of its proxy. */
  public interface Outcome {
    void complete(Object result, Throwable failure);
  }

  private Promises() {}

  static boolean isTask(Object result) {
    Class<?> parent = result == null ? null : result.getClass().getSuperclass();
    return parent != null && parent.getName().equals(PACKAGE + "Task");
  }

  /** A task that ends as the real one does or, without one, as the plan says. */
  static Object standIn(int site, Object real) {
    try {
      Class<?> type = Forms.named(PACKAGE + "TaskCompletionSource");
      Object source = type.getConstructor().newInstance();
      Method succeed = type.getMethod("setResult", Object.class);
      Method fail = type.getMethod("setException", Exception.class);
      Outcome complete =
          (result, failure) ->
              Hidden.call(
                  failure == null ? succeed : fail, source, failure == null ? result : failure);
      Outcome relay = Relay.to(site, Outcome.class, Relay.DIRECT, complete);
      Upcalls.register(site, relay);
      if (real != null) {
        follow(real, relay);
      }
      return Hidden.call(type.getMethod("getTask"), source);
    } catch (ReflectiveOperationException | IllegalArgumentException shrunk) {
      String detail = "a Task whose classes R8 has shrunk (" + shrunk.getMessage() + ")";
      Session.deviate(Deviation.NOT_ENCODABLE, 0, detail);
      return real;
    }
  }

  private static void follow(Object real, Outcome outcome) throws ReflectiveOperationException {
    Class<?> task = Forms.named(PACKAGE + "Task");
    Class<?> listener = Forms.named(PACKAGE + "OnCompleteListener");
    Method isSuccessful = task.getMethod("isSuccessful");
    Method result = task.getMethod("getResult");
    Method failure = task.getMethod("getException");
    Handler main = new Handler(Looper.getMainLooper());
    Runnable ended =
        () -> {
          boolean succeeded = (Boolean) Hidden.call(isSuccessful, real);
          Object value = succeeded ? Hidden.call(result, real) : null;
          Throwable thrown = succeeded ? null : (Throwable) Hidden.call(failure, real);
          boolean cancelled = !succeeded && thrown == null;
          Throwable cause = cancelled ? new java.util.concurrent.CancellationException() : thrown;
          main.post(() -> outcome.complete(value, cause));
        };
    Object proxy =
        Proxy.newProxyInstance(
            listener.getClassLoader(),
            new Class<?>[] {listener},
            (self, method, args) -> {
              if (method.getDeclaringClass() == Object.class) {
                return Hidden.call(method, ended, args);
              }
              ended.run();
              return null;
            });
    Method add = task.getMethod("addOnCompleteListener", Executor.class, listener);
    Strand strand = Strand.current();
    strand.muted++;
    try {
      Hidden.call(add, real, Relay.DIRECT, proxy);
    } finally {
      strand.muted--;
    }
  }
}
