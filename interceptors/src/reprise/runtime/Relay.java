package reprise.runtime;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executor;

/**
 * A listener of the runtime's own, which takes upcalls and passes them on.
 *
 * <p>Given the app's executor, the framework would submit jobs that a replay cannot make. It gets a
 * relay and {@link #DIRECT} instead, and the relay submits the job from inside an upcall.
 */
final class Relay implements InvocationHandler {
  static final Executor DIRECT = Runnable::run;

  private final int site;
  private final Executor executor;
  private final Object listener;

  private Relay(int site, Executor executor, Object listener) {
    this.site = site;
    this.executor = executor;
    this.listener = listener;
  }

  /** The relay for an interface whose methods return nothing. A downcall has yet to register it. */
  static <T> T to(int site, Class<T> type, Executor executor, Object listener) {
    ClassLoader loader = Relay.class.getClassLoader();
    Relay relay = new Relay(site, executor, listener);
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, relay));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] given) {
    Object[] args = given == null ? new Object[0] : given;
    if (method.getDeclaringClass() == Object.class) {
      return args.length == 1 ? proxy == args[0] : Hidden.call(method, this);
    }
    int token = Hooks.upcall(proxy, Listener.signature(method), args);
    if (token >= 0) {
      try {
        if (executor == DIRECT) {
          Hidden.call(method, listener, args);
        } else {
          Pools.execute(site, executor, new Job(method, args));
        }
      } finally {
        Hooks.leave(token);
      }
    }
    return null;
  }

  /** Does for itself what the rewriter does for the app's jobs. */
  private final class Job implements Runnable {
    private final Method method;
    private final Object[] args;

    Job(Method method, Object[] args) {
      this.method = method;
      this.args = args;
    }

    @Override
    public void run() {
      int token = Jobs.enter(site, this);
      if (token >= 0) {
        try {
          Hidden.call(method, listener, args);
        } finally {
          Hooks.leave(token);
        }
      }
    }
  }
}
