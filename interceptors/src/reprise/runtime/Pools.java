package reprise.runtime;

import android.os.SystemClock;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The platform's executors, futures and AsyncTask.
 *
 * <p>Submissions are ordered, so a pool's queue is the same on replay. What the pool does inside,
 * such as asking the app's factory for one more thread, depends on timing and is left unrecorded.
 */
@SuppressWarnings("deprecation")
public final class Pools {
  private static final int GATE_PATIENCE_MS = 2000;

  private Pools() {}

  public static void execute(int site, Executor executor, Runnable work) {
    submitting(
        site,
        executor,
        work,
        () -> {
          executor.execute(work);
          return null;
        });
  }

  public static Future<?> submit(int site, ExecutorService executor, Runnable work) {
    return submitting(site, executor, work, () -> executor.submit(work));
  }

  public static Future<?> submit(int site, ExecutorService executor, Runnable work, Object result) {
    return submitting(site, executor, work, () -> executor.submit(work, result));
  }

  public static Future<?> submit(int site, ExecutorService executor, Callable<?> work) {
    return submitting(site, executor, work, () -> executor.submit(work));
  }

  public static List<Future<Object>> invokeAll(
      int site, ExecutorService executor, java.util.Collection<Callable<Object>> works)
      throws Exception {
    if (!isPlatform(executor) || Strand.scheduled() == null) {
      return executor.invokeAll(works);
    }
    List<Future<Object>> futures = new java.util.ArrayList<>();
    for (Callable<Object> work : works) {
      futures.add(submitting(site, executor, work, () -> executor.submit(work)));
    }
    for (Future<Object> future : futures) {
      try {
        get(future);
      } catch (ExecutionException | java.util.concurrent.CancellationException keptInTheFuture) {
        continue;
      }
    }
    return futures;
  }

  public static android.os.AsyncTask<?, ?, ?> execute(
      int site, android.os.AsyncTask<Object, ?, ?> task, Object[] args) {
    return executeOnExecutor(site, task, null, args);
  }

  /** Runs {@code onPreExecute}, which is app code, so the call is ordered but not muted. */
  public static android.os.AsyncTask<?, ?, ?> executeOnExecutor(
      int site, android.os.AsyncTask<Object, ?, ?> task, Executor executor, Object[] args) {
    Executor queue = executor != null ? executor : android.os.AsyncTask.SERIAL_EXECUTOR;
    Causes.submitting(Names.handOver(site, task), queue);
    if (executor == null) {
      return task.execute(args);
    }
    return task.executeOnExecutor(
        work ->
            inside(
                executor,
                () -> {
                  executor.execute(work);
                  return null;
                }),
        args);
  }

  static boolean isPlatform(Object executor) {
    return executor instanceof ThreadPoolExecutor
        || executor.getClass().getClassLoader() != Pools.class.getClassLoader();
  }

  static <T> T submitting(int site, Object executor, Object work, Schedule.Action<T> call) {
    Name name = Names.handOver(site, work);
    Causes.submitting(name, executor);
    PoolRelief.noteSubmitted(name, executor);
    T future = inside(executor, call);
    if (future != work && isPlatform(executor)) {
      Names.alias(future, name);
    }
    return future;
  }

  private static <T> T inside(Object executor, Schedule.Action<T> call) {
    if (!Session.running || !isPlatform(executor)) {
      return call.run();
    }
    Strand strand = Strand.current();
    Orders.enter(executor);
    strand.muted++;
    try {
      return call.run();
    } finally {
      strand.muted--;
      Orders.exit();
    }
  }

  public static void shutdown(ExecutorService executor) {
    inside(
        executor,
        () -> {
          executor.shutdown();
          return null;
        });
  }

  public static List<Runnable> shutdownNow(ExecutorService executor) {
    return Schedule.mark(() -> inside(executor, executor::shutdownNow));
  }

  public static boolean awaitTermination(ExecutorService executor, long time, TimeUnit unit)
      throws Exception {
    return isPlatform(executor)
        ? Waits.until(() -> executor.awaitTermination(time, unit), () -> {})
        : executor.awaitTermination(time, unit);
  }

  /** An app's own future is made of locks and fields that are already ordered. */
  private static boolean isPlatform(Future<?> future) {
    return future instanceof FutureTask || isPlatform((Object) future);
  }

  public static Object get(Future<?> future) throws Exception {
    return isPlatform(future) ? result(future::get, future::get) : future.get();
  }

  public static Object get(Future<?> future, long time, TimeUnit unit) throws Exception {
    return isPlatform(future)
        ? result(() -> future.get(time, unit), future::get)
        : future.get(time, unit);
  }

  public static Object get(android.os.AsyncTask<?, ?, ?> task) throws Exception {
    return result(task::get, task::get);
  }

  public static Object get(android.os.AsyncTask<?, ?, ?> task, long time, TimeUnit unit)
      throws Exception {
    return result(() -> task.get(time, unit), task::get);
  }

  private static Object result(Callable<Object> timed, Callable<Object> untimed) throws Exception {
    Object[] result = new Object[1];
    Waits.TimedCall live =
        () -> {
          result[0] = timed.call();
          return true;
        };
    if (!Waits.until(live, () -> result[0] = untimed.call())) {
      throw new TimeoutException();
    }
    return result[0];
  }

  public static boolean cancel(int site, Future<?> future, boolean interrupt) {
    return isPlatform(future)
        ? cancelling(site, future, () -> future.cancel(interrupt))
        : future.cancel(interrupt);
  }

  public static boolean cancel(int site, android.os.AsyncTask<?, ?, ?> task, boolean interrupt) {
    return cancelling(site, task, () -> task.cancel(interrupt));
  }

  public static boolean isDone(int site, Future<?> future) {
    return isPlatform(future) ? Values.outcome(site, future.isDone()) : future.isDone();
  }

  public static boolean isCancelled(int site, Future<?> future) {
    return isPlatform(future) ? Values.outcome(site, future.isCancelled()) : future.isCancelled();
  }

  public static boolean isCancelled(int site, android.os.AsyncTask<?, ?, ?> task) {
    return Values.outcome(site, task.isCancelled());
  }

  static boolean cancelling(int site, Object handle, Schedule.Action<Boolean> cancel) {
    Name name = Names.of(handle);
    boolean cancelled =
        Schedule.mark(
            () -> {
              if (name != null) {
                awaitGate(name);
                name.cancelled = true;
              }
              return cancel.run();
            });
    return Values.outcome(site, cancelled);
  }

  /** If the job started in spite of this cancel, the pool had already taken it. Let it do so. */
  private static void awaitGate(Name name) {
    Step start = Session.isStrict() && !Timers.holds(name) ? Session.plan.upcoming(name.id) : null;
    for (int waited = 0; waited < GATE_PATIENCE_MS; waited++) {
      if (start == null || start.kind != Kind.JOB || start.waiter != null) {
        return;
      }
      if (Turnstile.distance(start) > 8) {
        return;
      }
      SystemClock.sleep(1);
    }
  }
}
