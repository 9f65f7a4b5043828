package reprise.runtime;

import android.os.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The order in which an ExecutorCompletionService hands out its futures.
 *
 * <p>A future joins the service's queue after its job has ended, so the schedule does not decide
 * that order. Each take records the name of the job it got, and a replay sets the others aside.
 */
public final class Completions {
  /** The schedule has already ended the wanted job, so only its pool's own steps remain. */
  private static final long PATIENCE_MS = 5000;

  private static final int NAMING_MS = 200;

  private static final IdentityTable<List<Future<?>>> SET_ASIDE = new IdentityTable<>();

  private Completions() {}

  public static Future<?> submit(
      int site, CompletionService<Object> service, Callable<Object> work) {
    return Pools.submitting(site, service, work, () -> service.submit(work));
  }

  public static Future<?> submit(
      int site, CompletionService<Object> service, Runnable work, Object result) {
    return Pools.submitting(site, service, work, () -> service.submit(work, result));
  }

  public static Future<?> take(CompletionService<?> service) throws Exception {
    return next(service, service::take);
  }

  public static Future<?> poll(CompletionService<?> service) throws Exception {
    return next(service, service::poll);
  }

  public static Future<?> poll(CompletionService<?> service, long time, TimeUnit unit)
      throws Exception {
    return next(service, () -> service.poll(time, unit));
  }

  private static Future<?> next(CompletionService<?> service, Callable<Future<?>> call)
      throws Exception {
    if (!(service instanceof ExecutorCompletionService)) {
      return call.call();
    }
    List<Future<?>> aside = SET_ASIDE.putIfAbsent(service, new ArrayList<>());
    Future<?>[] taken = new Future<?>[1];
    Block take =
        new Block() {
          @Override
          long live() throws Exception {
            taken[0] = remove(aside, null);
            taken[0] = taken[0] != null ? taken[0] : call.call();
            require(taken[0] != null);
            return nameOf(taken[0]);
          }
        };
    try {
      long name = take.run();
      Future<?> future = taken[0] != null ? taken[0] : find(service, aside, name);
      // Another build may never submit the recorded job.
      future = future != null ? future : remove(aside, null);
      return future != null ? future : call.call();
    } catch (TimeoutException empty) {
      return null;
    }
  }

  /** Null if no future of this name turns up. */
  private static Future<?> find(CompletionService<?> service, List<Future<?>> aside, long name)
      throws InterruptedException {
    for (long waited = 0; waited < PATIENCE_MS; ) {
      Future<?> future = remove(aside, name);
      if (future != null) {
        return future;
      }
      // In short spells, because another taker may set the wanted one aside.
      future = service.poll(1, TimeUnit.MILLISECONDS);
      if (future == null) {
        waited++;
      } else {
        synchronized (aside) {
          aside.add(future);
        }
      }
    }
    return null;
  }

  /** Removes the first future with this name, or with any if it is null. */
  private static Future<?> remove(List<Future<?>> aside, Long name) {
    synchronized (aside) {
      for (int i = 0; i < aside.size(); i++) {
        if (name == null || name == nameOf(aside.get(i))) {
          return aside.remove(i);
        }
      }
      return null;
    }
  }

  private static long nameOf(Future<?> future) {
    // The job may finish before its submission has returned and named the future.
    Name name = Names.of(future);
    for (int waited = 0; name == null && Session.running && waited < NAMING_MS; waited++) {
      SystemClock.sleep(1);
      name = Names.of(future);
    }
    return name == null ? 0 : name.id;
  }
}
