package reprise.simulator.system;

import android.app.Activity;
import android.app.ActivityManager;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.os.IBinder;
import android.util.Log;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import reprise.simulator.link.Members;

/** Answers the app's requests to start, finish and ask about activities. */
final class Activities {
  private final InstalledApp app;
  private final Tasks tasks;
  private final Lifecycle lifecycle;
  private final Client client;

  Activities(InstalledApp app, Tasks tasks, Lifecycle lifecycle, Client client) {
    this.app = app;
    this.tasks = tasks;
    this.lifecycle = lifecycle;
    this.client = client;
  }

  /** Starts an activity, and the process if need be. Returns one of Android's START codes. */
  int start(Intent given, String type, IBinder from, String who, int request) {
    Intent intent = Wire.copy(given);
    List<ActivityInfo> found = app.match(app.manifest().activities, intent, type, true);
    if (found.isEmpty() && !OtherApps.handle(intent)) {
      return intent.getComponent() == null
          ? ActivityManager.START_INTENT_NOT_RESOLVED
          : ActivityManager.START_CLASS_NOT_FOUND;
    }
    ActivityEntry source = tasks.find(from);
    ActivityEntry started =
        new ActivityEntry(found.isEmpty() ? OtherApps.activity() : found.get(0), intent);
    intent.setComponent(started.name());
    started.opaque = !started.foreign() && app.opaque(started.info);
    if (source != null && request >= 0) {
      started.caller = new ActivityEntry.Caller(source, who, request);
    } else if (source != null && (intent.getFlags() & Intent.FLAG_ACTIVITY_FORWARD_RESULT) != 0) {
      started.caller = source.caller;
      source.caller = null;
    }
    Log.i("ActivityTaskManager", "START " + intent);
    ActivityEntry top = tasks.place(started, source, this::cancel);
    if (top != started) {
      cancel(started);
    }
    client.start();
    lifecycle.showHome(false);
    return ActivityManager.START_SUCCESS;
  }

  public int startActivity(Intent intent, IBinder from, int request, Call call) {
    return start(intent, call.last(String.class, 1), from, call.last(String.class, 0), request);
  }

  public int startActivities(Intent[] intents, String[] types, IBinder from) {
    int result = ActivityManager.START_SUCCESS;
    for (int i = 0; i < intents.length && result >= 0; i++) {
      result = start(intents[i], types[i], i == 0 ? from : lifecycle.top(), null, -1);
    }
    return result;
  }

  public boolean finishActivity(IBinder token, int code, Intent data, int finishTask) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null) {
      boolean wholeTask =
          finishTask != Activity.DONT_FINISH_TASK_WITH_ACTIVITY && tasks.root(entry.task) == entry;
      lifecycle.finish(entry, code, data);
      if (wholeTask) {
        tasks.running(entry.task).forEach(this::cancel);
      }
      lifecycle.advance();
    }
    return true;
  }

  public boolean finishActivityAffinity(IBinder token) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null && !entry.finishing) {
      List<ActivityEntry> task = tasks.running(entry.task);
      task.subList(task.indexOf(entry), task.size()).stream()
          .takeWhile(below -> Objects.equals(below.info.taskAffinity, entry.info.taskAffinity))
          .forEach(this::cancel);
      lifecycle.advance();
    }
    return true;
  }

  public void finishSubActivity(IBinder token, String who, int request) {
    ActivityEntry.Caller caller = new ActivityEntry.Caller(tasks.find(token), who, request);
    tasks.running().stream().filter(entry -> caller.equals(entry.caller)).forEach(this::cancel);
    lifecycle.advance();
  }

  /** Since Android 12, Back on a root activity opened from the launcher only hides its task. */
  public void onBackPressed(IBinder token, Call call) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null
        && tasks.root(entry.task) == entry
        && entry.intent.hasCategory(Intent.CATEGORY_LAUNCHER)) {
      lifecycle.showHome(true);
    } else {
      Object callback = call.arguments()[1];
      client.send(() -> Members.call(callback, "requestFinish"));
    }
  }

  public boolean navigateUpTo(IBinder token, Intent parent, int code, Call call) {
    ActivityEntry entry = tasks.find(token);
    if (entry == null) {
      return false;
    }
    boolean found =
        tasks.running(entry.task).stream()
            .anyMatch(other -> other.name().equals(parent.getComponent()));
    if (found) {
      start(new Intent(parent).addFlags(Intent.FLAG_ACTIVITY_CLEAR_TOP), null, token, null, -1);
    }
    finishActivity(token, code, call.get(Intent.class, 1), Activity.DONT_FINISH_TASK_WITH_ACTIVITY);
    return found;
  }

  public boolean moveActivityTaskToBack(IBinder token, boolean nonRoot) {
    boolean allowed = getTaskForActivity(token, !nonRoot) >= 0;
    if (allowed) {
      lifecycle.showHome(true);
    }
    return allowed;
  }

  public int getTaskForActivity(IBinder token, boolean onlyRoot) {
    ActivityEntry entry = tasks.find(token);
    return entry == null || (onlyRoot && tasks.root(entry.task) != entry) ? -1 : entry.task;
  }

  public boolean isTopOfTask(IBinder token) {
    return token == lifecycle.top();
  }

  public boolean willActivityBeVisible(IBinder token) {
    return tasks.running().stream()
        .takeWhile(entry -> entry != token)
        .noneMatch(entry -> entry.opaque);
  }

  public ComponentName getCallingActivity(IBinder token) {
    ActivityEntry entry = tasks.find(token);
    return entry == null || entry.caller == null ? null : entry.caller.activity().name();
  }

  public String getCallingPackage(IBinder token) {
    return getCallingActivity(token) == null ? null : app.name();
  }

  public void setRequestedOrientation(IBinder token, int orientation) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null) {
      entry.orientation = orientation;
      lifecycle.advance();
    }
  }

  public int getRequestedOrientation(IBinder token) {
    ActivityEntry entry = tasks.find(token);
    return entry == null ? ActivityInfo.SCREEN_ORIENTATION_UNSPECIFIED : entry.orientation;
  }

  public List<ActivityManager.RunningTaskInfo> getTasks() {
    List<ActivityManager.RunningTaskInfo> all = new ArrayList<>();
    for (int task : tasks.running().stream().mapToInt(entry -> entry.task).distinct().toArray()) {
      ActivityManager.RunningTaskInfo info = new ActivityManager.RunningTaskInfo();
      info.id = task;
      info.baseActivity = tasks.root(task).name();
      info.topActivity = tasks.running(task).get(0).name();
      info.numActivities = tasks.running(task).size();
      all.add(info);
    }
    return all;
  }

  public Object getActivityClientController(Call call) {
    return Endpoint.of(call.type().returnType(), this, lifecycle);
  }

  private void cancel(ActivityEntry entry) {
    lifecycle.finish(entry, Activity.RESULT_CANCELED, null);
  }
}
