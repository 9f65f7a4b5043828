package reprise.simulator.process;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import reprise.simulator.link.Members;

/**
 * Renews the thread pools that the framework keeps in constants.
 *
 * <p>Their workers were killed in mid-wait and are still listed as waiting, so that new work could
 * be handed to one of them and never run.
 */
final class Pools {
  private Pools() {}

  /** Leaves a pool with its settings, and with no workers or work. Ignores anything else. */
  static void renew(Object executor) {
    if (executor instanceof ThreadPoolExecutor pool) {
      Statics.overwrite(ThreadPoolExecutor.class, pool, like(pool));
    } else if (executor != null
        && executor.getClass().getName().startsWith("java.util.concurrent.Executors$")) {
      renew(Members.get(executor, "e"));
    }
  }

  private static ThreadPoolExecutor like(ThreadPoolExecutor pool) {
    BlockingQueue<Runnable> queue;
    if (pool instanceof ScheduledThreadPoolExecutor) {
      queue = new ScheduledThreadPoolExecutor(0).getQueue();
    } else if (pool.getQueue() instanceof LinkedBlockingQueue<?> linked) {
      queue = new LinkedBlockingQueue<>(Members.<Integer>get(linked, "capacity"));
    } else {
      queue = new SynchronousQueue<>();
    }
    ThreadPoolExecutor fresh =
        new ThreadPoolExecutor(
            pool.getCorePoolSize(),
            pool.getMaximumPoolSize(),
            pool.getKeepAliveTime(TimeUnit.NANOSECONDS),
            TimeUnit.NANOSECONDS,
            queue,
            pool.getThreadFactory(),
            pool.getRejectedExecutionHandler());
    fresh.allowCoreThreadTimeOut(pool.allowsCoreThreadTimeOut());
    return fresh;
  }
}
