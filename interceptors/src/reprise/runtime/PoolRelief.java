package reprise.runtime;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Adds a thread to a pool whose threads all hold jobs that must not start yet.
 *
 * <p>When a thread takes its next job is not recorded, and with a priority queue that decides which
 * job it gets. More threads change nothing that a strict run can see: each job waits for its turn.
 */
final class PoolRelief {
  /** By the name of the work submitted to it. */
  private static final ConcurrentHashMap<Long, ThreadPoolExecutor> POOLS =
      new ConcurrentHashMap<>();

  private static final int MOST_THREADS = 256;

  private PoolRelief() {}

  static void noteSubmitted(Name work, Object executor) {
    if (Session.isStrict()
        && executor instanceof ThreadPoolExecutor
        && !(executor instanceof ScheduledThreadPoolExecutor)) {
      POOLS.put(work.id, (ThreadPoolExecutor) executor);
    }
  }

  /** For the step that a stalled run is waiting for. */
  static void relieve(Step head) {
    ThreadPoolExecutor pool = head.waiter == null ? POOLS.get(head.name) : null;
    if (pool != null && !pool.getQueue().isEmpty() && pool.getPoolSize() < MOST_THREADS) {
      int size = Math.max(pool.getCorePoolSize(), pool.getPoolSize()) + 1;
      pool.setMaximumPoolSize(Math.max(size, pool.getMaximumPoolSize()));
      pool.setCorePoolSize(size);
    }
  }
}
