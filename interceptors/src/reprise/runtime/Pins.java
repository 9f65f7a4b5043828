package reprise.runtime;

import java.util.HashMap;
import java.util.Map;

/**
 * Gives single points inside a task, such as one access, a place in the schedule.
 *
 * <p>A pin names a point by its task, its site and how often the task has been there. The task
 * makes a mark there, and so waits for that mark's turn. The pin is logged again first, which
 * carries it into the run's own trace even if another thread crashes while this one waits.
 */
final class Pins {
  /** The sorts of point. A log stores the number. */
  static final int POST = 0;

  static final int LOCK = 1;
  static final int PROGRESS = 2;
  static final int BEFORE = 3;
  static final int AFTER = 4;
  static final int NOWHERE = 5;

  private static final long TICK_MS = 50;

  /** Outside a strict run, how long a held thread lets the run stand still. It may be the cause. */
  private static final long PATIENCE_MS = 6000;

  /** How many marks each point has. Filled before the run begins. */
  private static final Map<Long, Integer> MARKS = new HashMap<>();

  private Pins() {}

  static void add(Script script, int point, int site, int visit) {
    script.pinned = true;
    long key = key(script.id, point, site, visit);
    MARKS.put(key, MARKS.containsKey(key) ? MARKS.get(key) + 1 : 1);
  }

  private static long key(long task, int point, int site, int visit) {
    return Name.mix(Name.mix(Name.mix(task, point), site), visit);
  }

  /** The task that points belong to now, or null. Unlike a site, a point begins no task. */
  static Task task() {
    if (!Session.running || (MARKS.isEmpty() && !Sightings.on)) {
      return null;
    }
    Strand strand = Strand.current();
    Task task = strand.task;
    return strand.muted == 0 && task != null && task.isScheduled() ? task : null;
  }

  /** The task comes to a point. Returns how often it has been there before. */
  static int reach(Task task, int point, int site) {
    int counter = point == POST ? ~site : point == PROGRESS ? Integer.MIN_VALUE : site;
    int visit = task.trail().visit(counter);
    hold(task, point, site, visit);
    return visit;
  }

  static void hold(Task task, int point, int site, int visit) {
    if (task.script == null || !task.script.pinned || !Session.mode.followsSchedule()) {
      return;
    }
    Integer marks = MARKS.get(key(task.id, point, site, visit));
    Step next = marks == null || marks > 1 || Session.isStrict() ? null : task.script.next();
    if (next != null && !Turnstile.isDue(next)) {
      // What runs while the task is held sees all that it did so far, and must do so on replay.
      Log.pin(task, point, site, visit);
      Log.point(Tag.MARK, task);
    }
    for (int mark = 0; marks != null && mark < marks; mark++) {
      Log.pin(task, point, site, visit);
      Strand strand = Strand.current();
      Step step =
          Session.isStrict() ? Schedule.arrive(strand, task, Tag.MARK) : await(strand, task);
      Log.point(Tag.MARK, task);
      Turnstile.pass(step);
    }
  }

  /** The watchdog takes a thread that is blocked on a lock, or spins, for one at work. */
  private static Step await(Strand strand, Task task) {
    Step step = task.script.next();
    if (step == null || step.tag != Tag.MARK) {
      return null;
    }
    step.waiter = strand;
    int progress = Turnstile.progress;
    for (long still = 0; !step.done && !(Session.running && Turnstile.isDue(step)); ) {
      strand.doze(TICK_MS);
      still = progress == Turnstile.progress ? still + TICK_MS : 0;
      progress = Turnstile.progress;
      if (still > PATIENCE_MS && Session.running && !android.os.Debug.isDebuggerConnected()) {
        String detail = "nothing else could go on while " + task.name.text + " was held";
        Session.deviate(Deviation.WAIT_EXPIRED, task.id, detail);
        break;
      }
    }
    return step;
  }
}
