package reprise.simulator.system;

import android.app.Activity;
import android.app.ResultInfo;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.CompatibilityInfo;
import android.content.res.Configuration;
import android.os.Binder;
import android.os.Build;
import android.os.Bundle;
import android.os.IBinder;
import android.window.ActivityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import reprise.simulator.link.Members;
import reprise.simulator.system.ActivityEntry.State;

/**
 * Moves activities towards the states that the stack calls for, one transaction at a time.
 *
 * <p>The order is Android's: pause the old activity and wait for its report, resume the new one,
 * and stop or destroy the old only when the app says that it is idle.
 */
final class Lifecycle {
  private static final long IDLE_TIMEOUT_MILLIS = 10_000;

  private final Tasks tasks;
  private final Client client;
  private final Screen screen;
  private final Windows windows;
  private final OtherApps otherApps;
  private boolean home;
  private int held;
  private Timers.Timer idleTimeout;

  Lifecycle(Tasks tasks, Client client, Screen screen, Windows windows, OtherApps otherApps) {
    this.tasks = tasks;
    this.client = client;
    this.screen = screen;
    this.windows = windows;
    this.otherApps = otherApps;
  }

  /** The activity in front, or null on the home screen. */
  ActivityEntry top() {
    return home ? null : tasks.running().stream().findFirst().orElse(null);
  }

  void showHome(boolean shown) {
    home = shown;
    advance();
  }

  /** Turns the phone. The display follows if the activity in front allows it. */
  void hold(int quarterTurns) {
    held = quarterTurns;
    advance();
  }

  /** Takes the next step, if no report from the app is awaited. */
  void advance() {
    ActivityEntry top = top();
    windows.front(top);
    for (ActivityEntry entry : tasks.all()) {
      if (entry.state == State.RESUMED && entry != top) {
        pause(entry);
      }
      if (entry.state == State.PAUSING) {
        return;
      }
    }
    if (top == null) {
      retireHidden();
    } else if (top.foreign()) {
      OtherApps.Answer answer = otherApps.answer(top.intent);
      finish(top, answer.code(), answer.data());
      advance();
    } else if (client.running()) {
      boolean turned = screen.rotate(screen.rotationFor(top.orientation, held), client);
      List<ActivityEntry> visible = visible();
      visible.forEach(this::reconfigure);
      if (turned) {
        windows.displayChanged();
      }
      visible.stream()
          .filter(entry -> entry != top && entry.state == State.STOPPED)
          .forEach(this::reveal);
      resume(top);
    }
  }

  /** Marks an activity as finishing and passes its result on. {@link #advance} does the rest. */
  void finish(ActivityEntry entry, int code, Intent data) {
    if (entry.finishing) {
      return;
    }
    entry.finishing = true;
    ActivityEntry.Caller caller = entry.caller;
    if (caller != null) {
      caller
          .activity()
          .results
          .add(new ResultInfo(caller.who(), caller.request(), code, Wire.copy(data)));
    }
    if (entry.state == State.ABSENT) {
      tasks.remove(entry);
    } else if (entry.state == State.STOPPED) {
      destroy(entry);
    } else if (entry.state == State.PAUSED && idleTimeout == null) {
      destroy(entry);
    }
  }

  /** Keeps the activities that saved their state, to be created again when they are next shown. */
  void processDied() {
    idleTimeout = null;
    for (ActivityEntry entry : tasks.all()) {
      if (entry.finishing || entry.state != State.STOPPED || entry.savedState == null) {
        if (entry.state != State.ABSENT || entry.savedState == null) {
          tasks.remove(entry);
        }
      }
      entry.state = State.ABSENT;
    }
    home = true;
  }

  public void activityPaused(IBinder token) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null && entry.state == State.PAUSING) {
      entry.state = State.PAUSED;
      advance();
    }
  }

  public void activityIdle(IBinder token) {
    if (token == top() && top().state == State.RESUMED) {
      retireHidden();
    }
  }

  public void activityStopped(IBinder token, Bundle state) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null && state != null) {
      entry.savedState = Wire.copy(state);
    }
  }

  public void activityDestroyed(IBinder token) {
    ActivityEntry entry = tasks.find(token);
    if (entry != null && entry.state == State.DESTROYING) {
      tasks.remove(entry);
      windows.removeAll(entry);
    }
  }

  private List<ActivityEntry> visible() {
    List<ActivityEntry> visible = new ArrayList<>();
    for (ActivityEntry entry : home ? List.<ActivityEntry>of() : tasks.running()) {
      visible.add(entry);
      if (entry.opaque) {
        break;
      }
    }
    return visible;
  }

  private void pause(ActivityEntry entry) {
    entry.state = State.PAUSING;
    topResumed(entry, false);
    send(entry, Client.item("PauseActivity", entry, entry.finishing, !entry.finishing, false));
  }

  private void resume(ActivityEntry entry) {
    List<Object> items = new ArrayList<>();
    if (entry.state == State.ABSENT) {
      items.add(launch(entry));
    } else {
      if (!entry.results.isEmpty()) {
        items.add(Client.item("ActivityResult", entry, new ArrayList<>(entry.results)));
      }
      if (!entry.newIntents.isEmpty()) {
        items.add(
            Client.item(
                "NewIntent", entry, new ArrayList<>(entry.newIntents), Build.VERSION.SDK_INT > 28));
      }
    }
    entry.results.clear();
    entry.newIntents.clear();
    if (entry.state == State.RESUMED) {
      if (!items.isEmpty()) {
        client.transact(entry, items);
      }
      return;
    }
    entry.state = State.RESUMED;
    windows.show(entry, true);
    items.add(resumeItem(entry));
    client.transact(entry, items);
    topResumed(entry, true);
    if (idleTimeout != null) {
      idleTimeout.cancel();
    }
    idleTimeout = Timers.after(IDLE_TIMEOUT_MILLIS, this::retireHidden);
  }

  private Object launch(ActivityEntry entry) {
    entry.configuration = screen.configuration();
    return Client.item(
        "LaunchActivity",
        entry,
        Wire.copy(entry.intent),
        System.identityHashCode(entry),
        Wire.copy(entry.info),
        screen.configuration(),
        screen.configuration(),
        CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
        entry.info.packageName,
        Members.maybe(Bundle.class, Wire.copy(entry.savedState)),
        Members.maybe(List.class, entry.results.isEmpty() ? null : new ArrayList<>(entry.results)),
        Members.maybe(
            List.class, entry.newIntents.isEmpty() ? null : new ArrayList<>(entry.newIntents)),
        new Binder(),
        new Binder(),
        windowInfo());
  }

  /** Relaunches the activity, unless it handles every change since it last heard of one. */
  private void reconfigure(ActivityEntry entry) {
    Configuration now = screen.configuration();
    if (entry.state == State.ABSENT || entry.configuration.seq == now.seq) {
      return;
    }
    int changes = entry.configuration.diffPublicOnly(now);
    entry.configuration = now;
    if ((changes & ~entry.info.getRealConfigChanged()) == 0) {
      send(
          entry,
          Client.item("ActivityConfigurationChange", entry, screen.configuration(), windowInfo()));
      return;
    }
    boolean resumed = entry.state == State.RESUMED;
    windows.show(entry, true);
    send(
        entry,
        Client.item("ActivityRelaunch", entry, changes, screen.merged(), windowInfo()),
        resumed ? resumeItem(entry) : Client.item("PauseActivity", entry));
    entry.state = resumed ? State.RESUMED : State.PAUSED;
  }

  /** Starts a stopped activity that shows through the one in front. */
  private void reveal(ActivityEntry entry) {
    entry.state = State.PAUSED;
    windows.show(entry, true);
    send(
        entry,
        Client.item(
            Build.VERSION.SDK_INT >= 30 ? "StartActivity" : "WindowVisibility", entry, true));
  }

  private void retireHidden() {
    if (idleTimeout != null) {
      idleTimeout.cancel();
      idleTimeout = null;
    }
    List<ActivityEntry> visible = visible();
    for (ActivityEntry entry : tasks.all()) {
      if (entry.state != State.PAUSED || visible.contains(entry)) {
        continue;
      }
      boolean noHistory =
          (entry.info.flags & ActivityInfo.FLAG_NO_HISTORY) != 0
              || (entry.intent.getFlags() & Intent.FLAG_ACTIVITY_NO_HISTORY) != 0;
      if (entry.finishing) {
        destroy(entry);
      } else if (noHistory) {
        finish(entry, Activity.RESULT_CANCELED, null);
      } else {
        entry.state = State.STOPPED;
        windows.show(entry, false);
        send(entry, Client.item("StopActivity", entry, false));
      }
    }
  }

  private void destroy(ActivityEntry entry) {
    entry.state = State.DESTROYING;
    windows.show(entry, false);
    send(entry, Client.item("DestroyActivity", entry, true));
  }

  private void topResumed(ActivityEntry entry, boolean top) {
    if (Build.VERSION.SDK_INT >= 29) {
      send(entry, Client.item("TopResumedActivityChange", entry, top));
    }
  }

  private static Object resumeItem(ActivityEntry entry) {
    return Client.item("ResumeActivity", entry, true, false);
  }

  private Object windowInfo() {
    if (Build.VERSION.SDK_INT < 35) {
      return Members.none(Void.class);
    }
    ActivityWindowInfo info = new ActivityWindowInfo();
    info.set(false, screen.bounds(), screen.bounds());
    return info;
  }

  private void send(ActivityEntry entry, Object... items) {
    client.transact(entry, List.of(items));
  }
}
