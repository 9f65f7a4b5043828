package reprise.simulator.system;

import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.os.IBinder;
import com.android.internal.content.ReferrerIntent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** The order of activities and their grouping into tasks. It decides, and sends nothing. */
final class Tasks {
  /** Bottom first. The activities of one task are adjacent. */
  private final List<ActivityEntry> stack = new ArrayList<>();

  private int lastTask;

  /** All activities, top first, finishing ones included. */
  List<ActivityEntry> all() {
    List<ActivityEntry> all = new ArrayList<>(stack);
    Collections.reverse(all);
    return all;
  }

  /** The activities that are not finishing, top first. */
  List<ActivityEntry> running() {
    return all().stream().filter(entry -> !entry.finishing).toList();
  }

  /** The same, within one task. */
  List<ActivityEntry> running(int task) {
    return running().stream().filter(entry -> entry.task == task).toList();
  }

  ActivityEntry root(int task) {
    List<ActivityEntry> running = running(task);
    return running.isEmpty() ? null : running.get(running.size() - 1);
  }

  /** The activity of that token, or null if it is gone or the token is something else. */
  ActivityEntry find(IBinder token) {
    return token instanceof ActivityEntry entry && stack.contains(entry) ? entry : null;
  }

  void remove(ActivityEntry entry) {
    stack.remove(entry);
  }

  /**
   * Applies launch modes and intent flags, giving {@code finish} the activities that must go.
   * Returns the activity now on top: {@code started}, or one that takes its place.
   */
  ActivityEntry place(ActivityEntry started, ActivityEntry source, Consumer<ActivityEntry> finish) {
    int flags = started.intent.getFlags();
    int mode = started.info.launchMode;
    boolean single = mode >= ActivityInfo.LAUNCH_SINGLE_TASK;
    boolean singleTop =
        single
            || mode == ActivityInfo.LAUNCH_SINGLE_TOP
            || (flags & Intent.FLAG_ACTIVITY_SINGLE_TOP) != 0;
    boolean newTask = (flags & Intent.FLAG_ACTIVITY_NEW_TASK) != 0 && started.caller == null;
    boolean byAffinity =
        newTask
            || single
            || source == null
            || source.info.launchMode == ActivityInfo.LAUNCH_SINGLE_INSTANCE;
    started.task = byAffinity ? taskFor(started) : source.task;
    List<ActivityEntry> task = stack.stream().filter(entry -> entry.task == started.task).toList();
    stack.removeAll(task);
    stack.addAll(task);

    List<ActivityEntry> running = running(started.task);
    ActivityEntry same = running.stream().filter(started::sameClass).findFirst().orElse(null);
    ActivityEntry root = root(started.task);
    if (newTask && (flags & Intent.FLAG_ACTIVITY_CLEAR_TASK) != 0) {
      running.forEach(finish);
    } else if (same != null && (single || (flags & Intent.FLAG_ACTIVITY_CLEAR_TOP) != 0)) {
      running.subList(0, running.indexOf(same)).forEach(finish);
      if (singleTop) {
        return reuse(same, started);
      }
      finish.accept(same);
    } else if (same != null && (flags & Intent.FLAG_ACTIVITY_REORDER_TO_FRONT) != 0) {
      stack.remove(same);
      stack.add(same);
      return reuse(same, started);
    } else if (same != null && singleTop && same == running.get(0)) {
      return reuse(same, started);
    } else if (newTask && root != null && root.intent.filterEquals(started.intent)) {
      return running.get(0);
    }
    stack.add(started);
    return started;
  }

  private static ActivityEntry reuse(ActivityEntry existing, ActivityEntry started) {
    existing.newIntents.add(new ReferrerIntent(started.intent, started.info.packageName));
    return existing;
  }

  private int taskFor(ActivityEntry started) {
    for (ActivityEntry entry : running()) {
      ActivityEntry root = root(entry.task);
      boolean alone =
          root.info.launchMode == ActivityInfo.LAUNCH_SINGLE_INSTANCE
              || started.info.launchMode == ActivityInfo.LAUNCH_SINGLE_INSTANCE;
      String affinity = started.info.taskAffinity;
      if (root.sameClass(started)
          || (!alone && affinity != null && affinity.equals(root.info.taskAffinity))) {
        return entry.task;
      }
    }
    return ++lastTask;
  }
}
