package reprise.runtime;

import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * Delayed and periodic work on a Timer or a scheduled executor.
 *
 * <p>On replay such work is scheduled for a time that never comes, which keeps the timer's own
 * checks and futures real, and is handed to the timer's thread when its turn comes.
 */
public final class Timers {
  private static final long NEVER_MS = TimeUnit.DAYS.toMillis(3650);

  /** By name. */
  private static final Map<Long, List<Parked>> PARKED = new HashMap<>();

  private static final IdentityTable<Boolean> CANCELLED = new IdentityTable<>();
  private static Step released;

  private Timers() {}

  private static final class Parked {
    Name name;
    Object owner;
    Executor thread;
    Runnable run;
    boolean periodic;
  }

  public static void schedule(int site, Timer timer, TimerTask task, long delay) {
    timer.schedule(task, park(site, timer, task, delay, false) ? NEVER_MS + delay : delay);
  }

  public static void schedule(int site, Timer timer, TimerTask task, long delay, long period) {
    timer.schedule(task, park(site, timer, task, delay, true) ? NEVER_MS + delay : delay, period);
  }

  public static void scheduleAtFixedRate(
      int site, Timer timer, TimerTask task, long delay, long period) {
    timer.scheduleAtFixedRate(
        task, park(site, timer, task, delay, true) ? NEVER_MS : delay, period);
  }

  public static void schedule(int site, Timer timer, TimerTask task, Date time) {
    schedule(site, timer, task, delayUntil(time));
  }

  public static void schedule(int site, Timer timer, TimerTask task, Date first, long period) {
    schedule(site, timer, task, delayUntil(first), period);
  }

  public static void scheduleAtFixedRate(
      int site, Timer timer, TimerTask task, Date first, long period) {
    if (Session.plan == null) {
      Names.handOver(site, task);
      timer.scheduleAtFixedRate(task, first, period);
    } else {
      scheduleAtFixedRate(site, timer, task, delayUntil(first), period);
    }
  }

  private static long delayUntil(Date time) {
    return Math.max(0, time.getTime() - Clocks.wallNow());
  }

  public static boolean cancel(int site, TimerTask task) {
    return Pools.cancelling(site, task, task::cancel);
  }

  public static void cancel(Timer timer) {
    Schedule.mark(
        () -> {
          CANCELLED.put(timer, true);
          timer.cancel();
          return null;
        });
  }

  private static boolean park(int site, Timer timer, TimerTask task, long delay, boolean periodic) {
    Name name = Names.handOver(site, task);
    Causes.delaying(delay);
    Causes.submitting(name, timer);
    if (!isPlanned(name)) {
      return false;
    }
    Executor thread =
        run ->
            timer.schedule(
                new TimerTask() {
                  @Override
                  public void run() {
                    run.run();
                  }
                },
                0);
    add(name, timer, thread, task, periodic);
    return true;
  }

  public static ScheduledFuture<?> schedule(
      int site, ScheduledExecutorService pool, Runnable work, long delay, TimeUnit unit) {
    return schedule(site, pool, work, delay, unit, null, in -> pool.schedule(work, in, unit));
  }

  public static ScheduledFuture<?> schedule(
      int site, ScheduledExecutorService pool, Callable<?> work, long delay, TimeUnit unit) {
    return schedule(site, pool, work, delay, unit, null, in -> pool.schedule(work, in, unit));
  }

  public static ScheduledFuture<?> scheduleAtFixedRate(
      int site, ScheduledExecutorService pool, Runnable work, long delay, long gap, TimeUnit unit) {
    return schedule(
        site, pool, work, delay, unit, work, in -> pool.scheduleAtFixedRate(work, in, gap, unit));
  }

  public static ScheduledFuture<?> scheduleWithFixedDelay(
      int site, ScheduledExecutorService pool, Runnable work, long delay, long gap, TimeUnit unit) {
    return schedule(
        site,
        pool,
        work,
        delay,
        unit,
        work,
        in -> pool.scheduleWithFixedDelay(work, in, gap, unit));
  }

  private interface Scheduling {
    ScheduledFuture<?> after(long delay);
  }

  private static ScheduledFuture<?> schedule(
      int site,
      ScheduledExecutorService pool,
      Object work,
      long delay,
      TimeUnit unit,
      Runnable periodic,
      Scheduling call) {
    Name name = Names.ensure(site, work);
    boolean parks = Pools.isPlatform(pool) && isPlanned(name);
    long real = parks ? unit.convert(NEVER_MS, TimeUnit.MILLISECONDS) : delay;
    Causes.delaying(unit.toMillis(delay));
    ScheduledFuture<?> future = Pools.submitting(site, pool, work, () -> call.after(real));
    if (parks) {
      Runnable run =
          () -> {
            if (periodic == null && !future.isCancelled() && future instanceof Runnable) {
              ((Runnable) future).run();
            } else {
              runAsPoolWould(work);
            }
          };
      add(name, pool, pool, run, periodic != null);
    }
    return future;
  }

  private static void runAsPoolWould(Object work) {
    Callable<?> call =
        work instanceof Runnable
            ? java.util.concurrent.Executors.callable((Runnable) work)
            : (Callable<?>) work;
    new java.util.concurrent.FutureTask<>(call).run();
  }

  /** A strict run lets no such work run by itself. Any other lets what the plan lacks run live. */
  private static boolean isPlanned(Name name) {
    return name != Name.UNORDERED
        && (Session.isStrict()
            || (Session.mode == Mode.GUIDED && Session.plan.upcoming(name.id) != null));
  }

  private static void add(Name name, Object owner, Executor thread, Runnable run, boolean again) {
    Parked parked = new Parked();
    parked.name = name;
    parked.owner = owner;
    parked.thread = thread;
    parked.run = run;
    parked.periodic = again;
    synchronized (Timers.class) {
      if (!PARKED.containsKey(name.id)) {
        PARKED.put(name.id, new ArrayList<>());
      }
      PARKED.get(name.id).add(parked);
    }
    Step head = Turnstile.head();
    if (head != null && head.name == name.id) {
      Turnstile.summon(head);
    }
  }

  static synchronized boolean holds(Name name) {
    return PARKED.containsKey(name.id);
  }

  /** Starts the work that this step is waiting for, if it is parked here. */
  static void release(Step step) {
    Parked parked = take(step);
    if (parked == null) {
      return;
    }
    Strand strand = Strand.current();
    strand.muted++;
    try {
      parked.thread.execute(parked.run);
    } catch (IllegalStateException | RejectedExecutionException shutDown) {
      // When recorded, the work had got under way before the timer was shut down.
      new Thread(parked.run).start();
    } finally {
      strand.muted--;
    }
  }

  private static synchronized Parked take(Step step) {
    List<Parked> all = PARKED.get(step.name);
    if (step == released || all == null || all.isEmpty()) {
      return null;
    }
    Parked parked = all.get(all.size() - 1);
    if (!Session.isStrict() && (parked.name.cancelled || CANCELLED.get(parked.owner) != null)) {
      return null;
    }
    released = step;
    if (!parked.periodic) {
      all.remove(parked);
    }
    return parked;
  }
}
