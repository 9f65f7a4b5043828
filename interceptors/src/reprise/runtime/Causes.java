package reprise.runtime;

import android.os.Looper;
import android.os.Message;
import android.os.MessageQueue;
import android.os.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Reports what puts one task's work before another's: posts, locks, signals and registrations.
 *
 * <p>A schedule says in which order things happened. Finding races takes the reasons as well.
 */
@SuppressWarnings("deprecation")
public final class Causes {
  /** The roles of calls, numbered as the rewriter and the host number them. */
  static final int RELEASE = 0;

  static final int ACQUIRE = 1;
  private static final int EXCHANGE = 2;
  private static final int JOIN = 3;
  private static final int UNLOCK = 4;
  private static final int WAIT = 5;
  private static final int REGISTER = 6;
  private static final int CALLBACK = 7;
  private static final int PREPARED = 8;
  private static final int PROGRESS = 12;
  private static final int LOCK = 13;

  /** The delay of a post to the front of a queue. */
  static final long FRONT = Long.MIN_VALUE;

  /** The sorts of queue: one that runs jobs side by side, one at a time, or as it was last said. */
  private static final int PARALLEL = 0;

  private static final int SERIAL = 1;
  private static final int SAME = 2;

  /** AsyncTask's MESSAGE_POST_PROGRESS. */
  private static final int PROGRESS_MESSAGE = 2;

  private Causes() {}

  /** Before a call with this role on an object. */
  public static void before(int role, Object subject) {
    Task task = subject == null ? null : Pins.task();
    if (task == null) {
      return;
    }
    Name work = role == PROGRESS || role == PREPARED ? Names.of(subject) : null;
    int visit = role == PROGRESS ? Pins.reach(task, Pins.PROGRESS, 0) : 0;
    if (!Sightings.on) {
      return;
    }
    switch (role) {
      case ACQUIRE:
      case JOIN:
        break;
      case PROGRESS:
        if (work != null) {
          Name message = work.part(PROGRESS_MESSAGE);
          Sightings.post(task, message, Loop.MAIN.id, SERIAL, 0, Pins.PROGRESS, visit);
        }
        break;
      case PREPARED:
        if (work != null) {
          Sightings.post(task, work, 0, SAME, 0, Pins.NOWHERE, 0);
        }
        break;
      case REGISTER:
        Sightings.of(subject).isRegistered = true;
        report(task, role, subject);
        break;
      case CALLBACK:
        Sightings.Seen seen = Sightings.known(subject);
        if (seen != null && seen.isRegistered) {
          report(task, role, subject);
        }
        break;
      default:
        report(task, role == EXCHANGE ? RELEASE : role == WAIT ? UNLOCK : role, subject);
    }
  }

  /** After it has returned. */
  public static void after(int role, Object subject) {
    boolean acquires = role == ACQUIRE || role == EXCHANGE || role == JOIN || role == WAIT;
    Task task = acquires && Sightings.on ? Pins.task() : null;
    if (task != null) {
      Name work = role == JOIN ? Names.of(subject) : null;
      if (work != null) {
        Sightings.cause(task, JOIN, work.id, 0);
      }
      report(task, ACQUIRE, subject);
    }
  }

  private static void report(Task task, int role, Object subject) {
    Sightings.cause(task, role, identity(subject), 0);
  }

  /** A lock's conditions and halves share its cell. */
  private static long identity(Object subject) {
    return Sightings.of(Orders.cell(subject)).id;
  }

  static void locking() {
    Task task = Pins.task();
    if (task != null) {
      task.trail().locking = Pins.reach(task, Pins.LOCK, 0);
    }
  }

  static void locked(Object lock) {
    Task task = Sightings.on ? Pins.task() : null;
    if (task != null) {
      Sightings.cause(task, LOCK, identity(lock), task.trail().locking);
      task.trail().locking = -1;
    }
  }

  /** States the delay of the next post or submission. */
  static void delaying(long millis) {
    Task task = Pins.task();
    if (task != null) {
      task.trail().delay = millis;
    }
  }

  static void posting(Name work, Loop loop, long delay) {
    Task task = Pins.task();
    if (task != null) {
      hand(task, work, loop.name.id, SERIAL, delay);
    }
  }

  /** The executor is a pool, a timer or, for a thread, the thread. */
  static void submitting(Name work, Object executor) {
    Task task = Pins.task();
    if (task != null) {
      hand(task, work, identity(executor), isSerial(executor) ? SERIAL : PARALLEL, 0);
    }
  }

  private static void hand(Task task, Name work, long queue, int sort, long delay) {
    Long stated = task.trail().delay;
    task.trail().delay = null;
    int visit = Pins.reach(task, Pins.POST, work.site);
    if (Sightings.on) {
      Sightings.post(task, work, queue, sort, stated == null ? delay : stated, Pins.POST, visit);
    }
  }

  /** Only the platform's own classes are asked, since a subclass's methods are app code. */
  private static boolean isSerial(Object executor) {
    Class<?> type = executor.getClass();
    if (type == ScheduledThreadPoolExecutor.class) {
      return ((ThreadPoolExecutor) executor).getCorePoolSize() <= 1;
    }
    if (type == ThreadPoolExecutor.class) {
      return ((ThreadPoolExecutor) executor).getMaximumPoolSize() == 1;
    }
    return executor instanceof Timer
        || executor == android.os.AsyncTask.SERIAL_EXECUTOR
        || type.getName().matches("java\\.util\\.concurrent\\.Executors\\$.*Delegated.*");
  }

  /** The framework's own posts are seen by comparing the queue before and after a task. */
  static void begun(Strand strand, Task task) {
    if (Sightings.on && strand.loop != null) {
      task.trail().queued = new ArrayList<>();
      compareQueue(strand, task, false);
    }
  }

  static void ending(Strand strand, Task task) {
    if (Sightings.on && strand.loop != null && task.trail().queued != null) {
      compareQueue(strand, task, true);
    }
  }

  private static void compareQueue(Strand strand, Task task, boolean reports) {
    List<Name> names = new ArrayList<>();
    List<Long> times = new ArrayList<>();
    MessageQueue queue = Looper.myQueue();
    synchronized (queue) {
      for (Message message : Hidden.messages(queue)) {
        Name name = message.getTarget() == strand.loop.ticks ? null : MessageNames.of(message);
        if (name != null && !MessageNames.isApps(name) && !MessageNames.isFromSystem(name)) {
          names.add(name);
          times.add(message.getWhen());
        }
      }
    }
    long now = SystemClock.uptimeMillis();
    for (int i = 0; i < names.size(); i++) {
      if (!reports) {
        task.trail().queued.add(names.get(i));
      } else if (!task.trail().queued.remove(names.get(i))) {
        long delay = Math.max(0, times.get(i) - now);
        Sightings.post(task, names.get(i), strand.loop.name.id, SERIAL, delay, Pins.NOWHERE, 0);
      }
    }
  }
}
