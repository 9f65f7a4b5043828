package reprise.runtime;

import android.os.ConditionVariable;
import android.os.SystemClock;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Sleeps, parks, joins, latches, barriers and semaphores. */
public final class Waits {
  /** The result of a park, by which a plan knows a pool's worker. */
  static final long PARKED = Long.MIN_VALUE;

  private static final AtomicInteger SLEEPERS = new AtomicInteger();

  private Waits() {}

  interface Call {
    void run() throws Exception;
  }

  interface TimedCall {
    boolean run() throws Exception;
  }

  /** Whether a thread is in a real sleep, after which it will do more. */
  static boolean hasSleepers() {
    return SLEEPERS.get() > 0;
  }

  public static void sleep(long millis) throws Exception {
    sleep(millis, 0);
  }

  public static void sleep(long millis, int nanos) throws Exception {
    if (millis < 0 || nanos < 0) {
      Thread.sleep(millis, nanos);
    }
    doze(() -> Thread.sleep(millis, nanos), true);
  }

  public static void sleep(TimeUnit unit, long time) throws Exception {
    doze(() -> unit.sleep(time), true);
  }

  public static void sleepUninterruptibly(long millis) throws Exception {
    doze(() -> SystemClock.sleep(millis), false);
  }

  private static void doze(Call sleep, boolean interruptible) throws Exception {
    new Block() {
      @Override
      long live() throws Exception {
        SLEEPERS.incrementAndGet();
        try {
          sleep.run();
          return 0;
        } finally {
          SLEEPERS.decrementAndGet();
        }
      }

      @Override
      boolean isInterruptible() {
        return interruptible;
      }
    }.run();
  }

  public static void park() throws Exception {
    parking(LockSupport::park);
  }

  public static void park(Object blocker) throws Exception {
    parking(() -> LockSupport.park(blocker));
  }

  public static void parkNanos(long nanos) throws Exception {
    parking(() -> LockSupport.parkNanos(nanos));
  }

  public static void parkNanos(Object blocker, long nanos) throws Exception {
    parking(() -> LockSupport.parkNanos(blocker, nanos));
  }

  private static void parking(Call park) throws Exception {
    new Block() {
      @Override
      long live() throws Exception {
        park.run();
        return PARKED;
      }

      @Override
      boolean isInterruptible() {
        return false;
      }
    }.run();
  }

  public static void join(Thread thread) throws Exception {
    join(thread, 0);
  }

  public static void join(Thread thread, long millis) throws Exception {
    until(
        () -> {
          thread.join(millis);
          return !thread.isAlive();
        },
        thread::join);
  }

  public static void await(CountDownLatch latch) throws Exception {
    until(latch::await);
  }

  public static boolean await(CountDownLatch latch, long time, TimeUnit unit) throws Exception {
    return until(() -> latch.await(time, unit), latch::await);
  }

  public static void block(ConditionVariable condition) throws Exception {
    doze(condition::block, false);
  }

  public static boolean block(ConditionVariable condition, long millis) throws Exception {
    return until(() -> condition.block(millis), () -> {});
  }

  /** The arrival index is the recorded one; the barrier's action runs on whoever is last now. */
  public static int await(CyclicBarrier barrier) throws Exception {
    return (int)
        new Block() {
          @Override
          long live() throws Exception {
            return barrier.await();
          }

          @Override
          void beforeTurn() throws Exception {
            barrier.await();
          }
        }.run();
  }

  /** A call that ends once something has happened, and so can simply be made again. */
  static void until(Call call) throws Exception {
    until(always(call), call);
  }

  static boolean until(TimedCall timed, Call untimed) throws Exception {
    return new Block() {
      @Override
      long live() throws Exception {
        return require(timed.run());
      }

      @Override
      void beforeTurn() throws Exception {
        untimed.run();
      }
    }.completes();
  }

  private static TimedCall always(Call call) {
    return () -> {
      call.run();
      return true;
    };
  }

  public static void acquire(Semaphore semaphore) throws Exception {
    acquire(semaphore, 1);
  }

  public static void acquire(Semaphore semaphore, int permits) throws Exception {
    take(semaphore, permits, always(() -> semaphore.acquire(permits)));
  }

  public static void acquireUninterruptibly(Semaphore semaphore) throws Exception {
    take(semaphore, 1, always(semaphore::acquireUninterruptibly));
  }

  public static boolean tryAcquire(Semaphore semaphore) throws Exception {
    return take(semaphore, 1, semaphore::tryAcquire);
  }

  public static boolean tryAcquire(Semaphore semaphore, long time, TimeUnit unit) throws Exception {
    return take(semaphore, 1, () -> semaphore.tryAcquire(time, unit));
  }

  private static boolean take(Semaphore semaphore, int permits, TimedCall call) throws Exception {
    return new Block() {
      @Override
      long live() throws Exception {
        return require(call.run());
      }

      @Override
      void atTurn() {
        semaphore.acquireUninterruptibly(permits);
      }

      @Override
      boolean isInterruptible() {
        return false;
      }
    }.completes();
  }

  public static void interrupt(Thread thread) {
    Schedule.mark(
        () -> {
          thread.interrupt();
          return null;
        });
  }
}
