package reprise.runtime;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Explicit locks, their conditions, and waiting on a monitor. */
public final class Locks {
  private Locks() {}

  public static void lock(Lock lock) {
    Orders.acquiring(lock);
    lock.lock();
    Orders.acquired(lock);
  }

  public static void lockInterruptibly(int site, Lock lock) throws Exception {
    if (Values.flag(site, Thread.currentThread().isInterrupted())) {
      Thread.interrupted();
      throw new InterruptedException();
    }
    if (Session.isStrict()) {
      lock(lock);
    } else {
      Orders.acquiring(lock);
      lock.lockInterruptibly();
      Orders.acquired(lock);
    }
  }

  public static boolean tryLock(int site, Lock lock) throws Exception {
    return attempt(site, lock, lock::tryLock);
  }

  public static boolean tryLock(int site, Lock lock, long time, TimeUnit unit) throws Exception {
    return attempt(site, lock, () -> lock.tryLock(time, unit));
  }

  /** An attempt that succeeded is replayed as a plain lock, and one that failed is not made. */
  private static boolean attempt(int site, Lock lock, Waits.TimedCall call) throws Exception {
    Boolean recorded = Session.mode.followsSchedule() ? Values.peekFlag(site) : null;
    boolean locked;
    if (recorded == null) {
      locked = call.run();
    } else {
      locked = recorded;
      if (locked) {
        Orders.acquiring(lock);
        lock.lock();
      }
    }
    if (locked) {
      Orders.acquired(lock);
    }
    Values.flag(site, locked);
    return locked;
  }

  public static Condition newCondition(Lock lock) {
    return Orders.alias(lock.newCondition(), lock);
  }

  public static Lock readLock(ReadWriteLock lock) {
    return Orders.alias(lock.readLock(), lock);
  }

  public static Lock writeLock(ReadWriteLock lock) {
    return Orders.alias(lock.writeLock(), lock);
  }

  public static ReentrantReadWriteLock.ReadLock readLock(ReentrantReadWriteLock lock) {
    return Orders.alias(lock.readLock(), lock);
  }

  public static ReentrantReadWriteLock.WriteLock writeLock(ReentrantReadWriteLock lock) {
    return Orders.alias(lock.writeLock(), lock);
  }

  public static void waitOn(Object monitor) throws Exception {
    waitOn(monitor, 0, 0);
  }

  public static void waitOn(Object monitor, long millis) throws Exception {
    waitOn(monitor, millis, 0);
  }

  public static void waitOn(Object monitor, long millis, int nanos) throws Exception {
    if (millis < 0 || !Thread.holdsLock(monitor)) {
      monitor.wait(millis, nanos);
    }
    new Releasing(monitor) {
      @Override
      long live() throws InterruptedException {
        monitor.wait(millis, nanos);
        return 0;
      }

      @Override
      void letGo(long time) throws InterruptedException {
        monitor.wait(time);
      }
    }.reacquire();
  }

  public static void await(Condition condition) throws Exception {
    awaitOn(
        condition,
        () -> {
          condition.await();
          return 0;
        });
  }

  public static void awaitUninterruptibly(Condition condition) throws Exception {
    awaitOn(
        condition,
        () -> {
          condition.awaitUninterruptibly();
          return 0;
        });
  }

  public static boolean await(Condition condition, long time, TimeUnit unit) throws Exception {
    return awaitOn(condition, () -> condition.await(time, unit) ? 1 : 0) != 0;
  }

  public static long awaitNanos(Condition condition, long nanos) throws Exception {
    return awaitOn(condition, () -> condition.awaitNanos(nanos));
  }

  private interface Awaiting {
    long run() throws InterruptedException;
  }

  private static long awaitOn(Condition condition, Awaiting call) throws Exception {
    return new Releasing(condition) {
      @Override
      long live() throws InterruptedException {
        return call.run();
      }

      @Override
      void letGo(long millis) throws InterruptedException {
        condition.await(millis, TimeUnit.MILLISECONDS);
      }
    }.reacquire();
  }

  /**
   * A wait that gives up a lock and takes it again. The only way to give it up is to really wait,
   * so a replay waits in short spells until its turn has come.
   */
  private abstract static class Releasing extends Block {
    private static final int LONGEST_SPELL_MS = 50;

    private final Object lock;
    private boolean interrupted;

    Releasing(Object lock) {
      this.lock = lock;
    }

    abstract void letGo(long millis) throws InterruptedException;

    final long reacquire() throws Exception {
      try {
        return run();
      } finally {
        Orders.acquired(lock);
      }
    }

    @Override
    final boolean await(Strand strand, Task task, Step resume) {
      while (resume == null || !(resume.done || Turnstile.isDue(resume))) {
        int distance = resume == null ? Integer.MAX_VALUE : Turnstile.distance(resume);
        spell(Math.min(LONGEST_SPELL_MS, 1 + distance / 32));
      }
      Orders.awaitTurn(strand, task, Orders.cell(lock), () -> spell(1));
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return !resume.done;
    }

    private void spell(int millis) {
      try {
        letGo(millis);
      } catch (InterruptedException forTheApp) {
        interrupted = true;
      }
    }
  }
}
