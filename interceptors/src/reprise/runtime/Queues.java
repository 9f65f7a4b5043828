package reprise.runtime;

import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The blocking calls of blocking queues.
 *
 * <p>A take cannot be noted atomically while it blocks. So it becomes a loop of ordered polls, with
 * a wait for the queue to fill between them. Queues that hand over directly cannot be polled so;
 * their calls are made again on replay, and only their wakings are ordered.
 */
public final class Queues {
  private Queues() {}

  static boolean isPollable(Object queue) {
    return queue instanceof LinkedBlockingQueue
        || queue instanceof ArrayBlockingQueue
        || queue instanceof LinkedBlockingDeque
        || queue instanceof PriorityBlockingQueue;
  }

  /** An app's subclass may override the blocking calls, which must then be the ones made. */
  private static boolean isPlain(BlockingQueue<?> queue) {
    return isPollable(queue) && queue.getClass().getName().startsWith("java.");
  }

  public static Object take(BlockingQueue<Object> queue) throws Exception {
    if (Strand.scheduled() == null) {
      return queue.take();
    }
    if (isPlain(queue)) {
      return poll(queue, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }
    Object[] taken = new Object[1];
    Waits.until(() -> taken[0] = queue.take());
    return taken[0];
  }

  public static Object poll(BlockingQueue<Object> queue, long time, TimeUnit unit)
      throws Exception {
    if (Strand.scheduled() == null) {
      return queue.poll(time, unit);
    }
    Object[] taken = new Object[1];
    if (isPlain(queue)) {
      retry(queue, () -> (taken[0] = queue.poll()) != null, () -> !queue.isEmpty(), time, unit);
    } else {
      Waits.until(() -> (taken[0] = queue.poll(time, unit)) != null, () -> taken[0] = queue.take());
    }
    return taken[0];
  }

  public static void put(BlockingQueue<Object> queue, Object item) throws Exception {
    if (Strand.scheduled() == null) {
      queue.put(item);
    } else if (isPlain(queue)) {
      offer(queue, item, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } else {
      Waits.until(() -> queue.put(item));
    }
  }

  public static boolean offer(BlockingQueue<Object> queue, Object item, long time, TimeUnit unit)
      throws Exception {
    if (Strand.scheduled() == null) {
      return queue.offer(item, time, unit);
    }
    return isPlain(queue)
        ? retry(queue, () -> queue.offer(item), () -> queue.remainingCapacity() > 0, time, unit)
        : Waits.until(() -> queue.offer(item, time, unit), () -> queue.put(item));
  }

  private static boolean retry(
      Object queue,
      Schedule.Action<Boolean> attempt,
      Schedule.Action<Boolean> worthTrying,
      long time,
      TimeUnit unit)
      throws Exception {
    long[] left = {unit.toNanos(time)};
    Waits.TimedCall wait = () -> (left[0] = Orders.cell(queue).await(worthTrying, left[0])) > 0;
    // A real take throws for a pending interrupt even if it need not block; so does the wait.
    if (Values.flag(0, Thread.currentThread().isInterrupted())) {
      Waits.until(wait, () -> {});
    }
    do {
      Orders.enter(queue);
      try {
        if (attempt.run()) {
          return true;
        }
      } finally {
        Orders.exit();
      }
    } while (Waits.until(wait, () -> {}));
    return false;
  }
}
