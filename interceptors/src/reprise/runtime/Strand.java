package reprise.runtime;

import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** What the runtime knows about one thread. */
final class Strand {
  private static final ThreadLocal<Strand> CURRENT = new ThreadLocal<>();
  private static final AtomicInteger BUSY = new AtomicInteger();
  private static Strand main;
  private static Task stray;

  /** The cells this thread holds, innermost last. Null stands for an unordered access. */
  final ArrayList<Cell> held = new ArrayList<>();

  /** The downcalls in progress on this thread, innermost last. */
  final ArrayList<Downcall> downcalls = new ArrayList<>();

  Task task;

  /** The last task that ended here, to which an escaping exception belongs. */
  Task last;

  /** Above zero inside a pool's internals or the runtime's own work, where nothing is recorded. */
  int muted;

  /** Whether app code has run since the outermost task began. */
  boolean ranAppCode;

  boolean bodyBegun;
  Loop loop;

  private final Thread thread = Thread.currentThread();
  private volatile boolean busy;
  private boolean rung;

  /** Called once, on the main thread. */
  static void boot() {
    main = current();
    stray = Task.unscheduled(Kind.STRAY, Name.described("threads of the framework"));
  }

  static Strand current() {
    Strand strand = main;
    if (strand == null || strand.thread != Thread.currentThread()) {
      strand = CURRENT.get();
      if (strand == null) {
        strand = new Strand();
        CURRENT.set(strand);
      }
    }
    return strand;
  }

  /** The task that owns what the app does now, or null if that is not being recorded. */
  static Task observed() {
    if (!Session.running) {
      return null;
    }
    Strand strand = current();
    if (strand.muted > 0) {
      return null;
    }
    strand.enterAppCode();
    return strand.task != null ? strand.task : stray;
  }

  /** As {@link #observed}, but null also for a task that must never wait for its turn. */
  static Task scheduled() {
    Task task = observed();
    return task != null && task.isScheduled() ? task : null;
  }

  static boolean isMain(Thread thread) {
    return main.thread == thread;
  }

  static boolean isStray(long task) {
    return task == stray.id;
  }

  /** How many threads are inside a task and neither paused nor waiting for their turn. */
  static int busyCount() {
    return BUSY.get();
  }

  void enterAppCode() {
    if (muted == 0) {
      if (task == null && loop != null) {
        loop.openUnexplained();
      }
      ranAppCode = true;
    }
  }

  void push(Task next) {
    next.outer = task;
    next.outerMuted = muted;
    task = next;
    muted = 0;
  }

  void pop() {
    muted = task.outerMuted;
    task = task.outer;
  }

  /** Drops any class initialiser that left by throwing. */
  Task innermostScheduled() {
    while (!task.isScheduled()) {
      pop();
    }
    return task;
  }

  boolean isBusy() {
    return busy;
  }

  /** Returns the previous state. */
  boolean setBusy(boolean now) {
    boolean before = busy;
    if (now != before) {
      busy = now;
      BUSY.addAndGet(now ? 1 : -1);
    }
    return before;
  }

  /** Ends this thread's current or next {@link #doze}. */
  synchronized void ring() {
    rung = true;
    notifyAll();
  }

  /** Sleeps until rung, or for a time if that is not zero. The app's interrupt flag survives. */
  synchronized void doze(long millis) {
    boolean wasBusy = setBusy(false);
    boolean interrupted = false;
    while (!rung) {
      try {
        wait(millis);
        rung |= millis != 0;
      } catch (InterruptedException forTheApp) {
        interrupted = true;
      }
    }
    rung = false;
    if (interrupted) {
      thread.interrupt();
    }
    setBusy(wasBusy);
  }

  /** Stops a thread that has reached the point where the recording ended. */
  void freeze() {
    for (Cell cell : held) {
      if (cell != null) {
        cell.release();
      }
    }
    while (true) {
      doze(0);
    }
  }
}
