package reprise.runtime;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The last operation on one synchronisation object, and the lock that makes noting it atomic. */
final class Cell {
  /** An operation may run app code or a class initialiser, so waiting longer risks a deadlock. */
  private static final long PATIENCE_MS = 1000;

  /** Which of a task's counts its operations on this object belong to. */
  final int lane;

  Task lastTask;
  int lastOperation;

  private final ReentrantLock lock = new ReentrantLock();
  private Condition changed;

  Cell(Object target) {
    lane = Operations.laneOf(target.getClass());
  }

  /** False if the cell stayed locked for too long; the operation then goes unordered. */
  boolean acquire() {
    if (lock.tryLock()) {
      return true;
    }
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return lock.tryLock(PATIENCE_MS, TimeUnit.MILLISECONDS);
        } catch (InterruptedException forTheApp) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void release() {
    if (changed != null) {
      changed.signalAll();
    }
    lock.unlock();
  }

  /**
   * Waits for a state that operations on this cell bring about, and returns the nanoseconds left.
   * It also looks now and then, because code in the framework changes things unseen.
   */
  long await(Schedule.Action<Boolean> reached, long nanos) throws InterruptedException {
    lock.lockInterruptibly();
    try {
      if (changed == null) {
        changed = lock.newCondition();
      }
      while (nanos > 0 && !reached.run()) {
        long slice = Math.min(nanos, TimeUnit.MILLISECONDS.toNanos(200));
        nanos -= slice - changed.awaitNanos(slice);
      }
      return nanos;
    } finally {
      lock.unlock();
    }
  }
}
