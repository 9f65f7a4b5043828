package reprise.runtime;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a run is told to follow, indexed for the threads that follow it. */
final class Plan {
  Mode mode;
  boolean realtime;
  String socket;
  String token;

  /** The recording ended in good order, rather than by a crash or a kill. */
  boolean finished;

  /** Whether the run goes on as a recording once the steps run out. */
  boolean continues;

  final List<Step> steps = new ArrayList<>();
  final Map<Long, Script> scripts = new HashMap<>();
  final Map<Long, Name> names = new HashMap<>();

  /** By creating task: names whose site is not in this build. */
  final Map<Long, ArrayDeque<Long>> orphans = new HashMap<>();

  /** By name: the starts that no thread has claimed yet. */
  private final Map<Long, ArrayDeque<Step>> starts = new HashMap<>();

  /** By looper: its last start. */
  private final Map<Long, Step> lastStarts = new HashMap<>();

  /** By name: the last start that the run gave up waiting for. */
  private final Map<Long, Step> givenUp = new HashMap<>();

  /** The task, site and ordinal of each value that can also be found by its content, in order. */
  private final List<long[]> searchable = new ArrayList<>();

  void noteValue(long task, int site, int ordinal) {
    if (site == Line.SITE || site == Answers.SITE) {
      searchable.add(new long[] {task, site, ordinal});
    }
  }

  /** The values at one of the runtime's own sites, in the order in which they were recorded. */
  List<Struct> valuesAt(int site) {
    List<Struct> values = new ArrayList<>();
    for (long[] key : searchable) {
      if (key[1] == site && script(key[0]).hasValue(site, (int) key[2])) {
        values.add((Struct) script(key[0]).value(site, (int) key[2]));
      }
    }
    return values;
  }

  /** Called once the steps are final. */
  void index() {
    int inputs = 0;
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      step.index = i;
      step.inputsBefore = inputs;
      inputs += step.isStimulus() ? 1 : 0;
      step.script.steps.add(step);
      if (step.tag == Tag.START) {
        queue(starts, step.name).add(step);
        lastStarts.put(step.looper, step);
      }
    }
  }

  static <T> ArrayDeque<T> queue(Map<Long, ArrayDeque<T>> queues, long key) {
    ArrayDeque<T> queue = queues.get(key);
    if (queue == null) {
      queue = new ArrayDeque<>(1);
      queues.put(key, queue);
    }
    return queue;
  }

  Script script(long task) {
    return scripts.get(task);
  }

  String describe(Step step) {
    Name name = step.script.start == null ? null : names.get(step.script.start.name);
    return name == null ? "a task" : name.text;
  }

  /** The next start of this name that is still to come, or null. */
  synchronized Step upcoming(long name) {
    ArrayDeque<Step> queue = starts.get(name);
    while (queue != null && !queue.isEmpty() && queue.peek().done) {
      queue.poll();
    }
    return queue == null ? null : queue.peek();
  }

  /**
   * Takes the next start of a job. Runs of one object are alike, so any thread may take any, except
   * that a job inside a thread's body belongs to that body.
   */
  synchronized Step claim(long name, Task body, Strand strand) {
    if (upcoming(name) == null) {
      return null;
    }
    for (Step step : starts.get(name)) {
      boolean fits = body == null || mode != Mode.STRICT || step.cause == body.id;
      if (fits && !step.done && step.looper == 0 && step.waiter == null) {
        step.waiter = strand;
        return step;
      }
    }
    return null;
  }

  /** The last start of this name if the run gave up on it, or null. */
  synchronized Step givenUp(long name) {
    return givenUp.remove(name);
  }

  synchronized void giveUp(Step start) {
    givenUp.put(start.name, start);
  }

  boolean expectsMoreOn(long looper) {
    Step last = lastStarts.get(looper);
    return last != null && !last.done;
  }

  /**
   * Carries a name over a refactoring. Work that the plan does not know takes the place of work
   * that the same task created at a site which this build no longer has.
   */
  synchronized long adopt(long name, long creator) {
    ArrayDeque<Long> left = orphans.get(creator);
    return names.containsKey(name) || left == null || left.isEmpty() ? name : left.poll();
  }
}
