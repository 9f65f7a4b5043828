package reprise.simulator.system;

import android.util.Log;
import java.util.PriorityQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import reprise.simulator.link.Limit;

/** Runs the system server's delayed work, on a thread that outlives the app's processes. */
final class Timers {
  /** Work that has not run yet. */
  static final class Timer implements Delayed {
    private final long dueNanos;
    private final Runnable work;
    private boolean cancelled;

    private Timer(long dueNanos, Runnable work) {
      this.dueNanos = dueNanos;
      this.work = work;
    }

    void cancel() {
      cancelled = true;
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(dueNanos, ((Timer) other).dueNanos);
    }
  }

  private static final long NEVER_MILLIS = TimeUnit.DAYS.toMillis(365);
  private static final PriorityQueue<Timer> PENDING = new PriorityQueue<>();

  private Timers() {}

  /** Call with the system's lock held; the work runs with it held too. */
  static Timer after(long millis, Runnable work) {
    long nanos = TimeUnit.MILLISECONDS.toNanos(Math.min(Math.max(0, millis), NEVER_MILLIS));
    Timer timer = new Timer(System.nanoTime() + nanos, work);
    PENDING.add(timer);
    Endpoint.LOCK.notifyAll();
    return timer;
  }

  static void cancelAll() {
    PENDING.clear();
  }

  /** The body of the timer thread. */
  static void run() {
    synchronized (Endpoint.LOCK) {
      while (true) {
        long left =
            PENDING.isEmpty() ? Long.MAX_VALUE : PENDING.peek().getDelay(TimeUnit.NANOSECONDS);
        try {
          if (left > 0) {
            TimeUnit.NANOSECONDS.timedWait(Endpoint.LOCK, left);
          } else {
            Timer timer = PENDING.remove();
            if (!timer.cancelled) {
              timer.work.run();
            }
          }
        } catch (InterruptedException e) {
          return;
        } catch (RuntimeException | Limit e) {
          Log.e("Simulator", "The system server's timer failed", e);
        }
      }
    }
  }
}
