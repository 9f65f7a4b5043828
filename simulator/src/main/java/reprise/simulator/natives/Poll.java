package reprise.simulator.natives;

import android.os.MessageQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * The native half of a {@link MessageQueue}: sleeping, waking, and callbacks.
 *
 * <p>On a phone, input, vsync and sensor events are file-descriptor callbacks that run inside
 * {@code nativePollOnce}, between messages. Work posted here runs in the same place.
 */
@Replaces("android.os.MessageQueue")
public final class Poll {
  private record Callback(long dueNanos, Runnable work) {}

  private static final Handles<Poll> POLLS = new Handles<>();

  private final List<Callback> callbacks = new ArrayList<>();
  private final Thread owner = Thread.currentThread();
  private boolean woken;
  private volatile boolean polling;

  private Poll() {}

  /** The native half of a queue. Once the queue is disposed of, work posted to it never runs. */
  public static Poll of(MessageQueue queue) {
    Poll poll = POLLS.get(Members.<Long>get(queue, "mPtr"));
    return poll == null ? new Poll() : poll;
  }

  /** Lets go of the queues of a process that has died, which would keep all of it in memory. */
  public static void forgetDead() {
    POLLS.removeIf(poll -> !poll.owner.isAlive());
  }

  /** Runs the work on the queue's thread, when it next looks for a message. */
  public void post(Runnable work) {
    postAt(System.nanoTime(), work);
  }

  /** The same, but not before {@link System#nanoTime} reaches the given time. */
  public void postAt(long dueNanos, Runnable work) {
    synchronized (this) {
      int index = callbacks.size();
      while (index > 0 && callbacks.get(index - 1).dueNanos > dueNanos) {
        index--;
      }
      callbacks.add(index, new Callback(dueNanos, work));
    }
    LockSupport.unpark(owner);
  }

  public static long nativeInit() {
    return POLLS.add(new Poll());
  }

  public static void nativeDestroy(long handle) {
    POLLS.remove(handle);
  }

  public static void nativePollOnce(Object queue, long handle, int timeoutMillis) {
    Poll poll = POLLS.get(handle);
    if (poll != null) {
      poll.await(timeoutMillis);
      long now = System.nanoTime();
      for (Runnable work; (work = poll.takeDue(now)) != null; ) {
        work.run();
      }
    }
  }

  public static void nativeWake(long handle) {
    Poll poll = POLLS.get(handle);
    if (poll != null) {
      synchronized (poll) {
        poll.woken = true;
      }
      LockSupport.unpark(poll.owner);
    }
  }

  public static boolean nativeIsPolling(long handle) {
    Poll poll = POLLS.get(handle);
    return poll != null && poll.polling;
  }

  /** Like epoll, this ignores an interrupt and leaves it pending. */
  private void await(int timeoutMillis) {
    long millis = timeoutMillis < 0 ? Integer.MAX_VALUE : timeoutMillis;
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    boolean interrupted = false;
    polling = true;
    for (long left; (left = nanosLeft(deadline)) > 0; ) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(this, left);
    }
    polling = false;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized long nanosLeft(long deadline) {
    if (woken) {
      woken = false;
      return 0;
    }
    long until = callbacks.isEmpty() ? deadline : Math.min(deadline, callbacks.get(0).dueNanos);
    return until - System.nanoTime();
  }

  private synchronized Runnable takeDue(long now) {
    return callbacks.isEmpty() || callbacks.get(0).dueNanos > now ? null : callbacks.remove(0).work;
  }
}
