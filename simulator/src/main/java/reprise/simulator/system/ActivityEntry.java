package reprise.simulator.system;

import android.app.ResultInfo;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.content.res.Configuration;
import android.os.Binder;
import android.os.Bundle;
import com.android.internal.content.ReferrerIntent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One activity in the stack. It is also the token by which the app names it. */
final class ActivityEntry extends Binder {
  /** What the process was last told to make of the activity. */
  enum State {
    ABSENT,
    RESUMED,
    PAUSING,
    PAUSED,
    STOPPED,
    DESTROYING
  }

  /** Where an activity's result goes. */
  record Caller(ActivityEntry activity, String who, int request) {}

  final ActivityInfo info;
  final Intent intent;
  final List<ResultInfo> results = new ArrayList<>();
  final List<ReferrerIntent> newIntents = new ArrayList<>();
  State state = State.ABSENT;
  int task;
  Caller caller;
  boolean opaque;
  boolean finishing;
  int orientation;
  Configuration configuration;
  Bundle savedState;

  ActivityEntry(ActivityInfo info, Intent intent) {
    this.info = info;
    this.intent = intent;
    orientation = info.screenOrientation;
  }

  ComponentName name() {
    return new ComponentName(info.packageName, info.name);
  }

  /** Whether this stands for an activity of another app. */
  boolean foreign() {
    return info.packageName.equals(OtherApps.PACKAGE);
  }

  boolean sameClass(ActivityEntry other) {
    return Objects.requireNonNullElse(info.targetActivity, info.name)
        .equals(Objects.requireNonNullElse(other.info.targetActivity, other.info.name));
  }
}
