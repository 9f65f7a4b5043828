package reprise.runtime;

import android.app.Activity;
import android.app.Instrumentation;
import android.content.Context;
import android.content.Intent;
import android.os.Bundle;
import android.os.IBinder;

/**
 * The instrumentation under which the host starts the app. Being instrumented is what lifts the
 * hidden API checks and keeps the process from being killed.
 *
 * <p>Every launch of an activity passes through here, the framework's own included, such as a tap
 * on a link. The methods are hidden. The one for a fragment's id takes the place of the one for a
 * fragment from 23; the others are on all levels.
 */
public final class Launcher extends Instrumentation {
  @Override
  public ActivityResult execStartActivity(
      Context who,
      IBinder thread,
      IBinder token,
      Activity target,
      Intent intent,
      int request,
      Bundle options) {
    ActivityResult withheld = Intents.launching(who, intent, request);
    if (withheld != null) {
      return request >= 0 ? withheld : null;
    }
    return super.execStartActivity(who, thread, token, target, intent, request, options);
  }

  @Override
  public ActivityResult execStartActivity(
      Context who,
      IBinder thread,
      IBinder token,
      String target,
      Intent intent,
      int request,
      Bundle options) {
    ActivityResult withheld = Intents.launching(who, intent, request);
    if (withheld != null) {
      return request >= 0 ? withheld : null;
    }
    return super.execStartActivity(who, thread, token, target, intent, request, options);
  }

  /** The framework that this is compiled against lacks the method, so a plain object runs it. */
  @SuppressWarnings("deprecation")
  public ActivityResult execStartActivity(
      Context who,
      IBinder thread,
      IBinder token,
      android.app.Fragment target,
      Intent intent,
      int request,
      Bundle options) {
    ActivityResult withheld = Intents.launching(who, intent, request);
    if (withheld != null) {
      return request >= 0 ? withheld : null;
    }
    for (java.lang.reflect.Method method : Instrumentation.class.getMethods()) {
      Class<?>[] types = method.getParameterTypes();
      if (method.getName().equals("execStartActivity") && types[3] == android.app.Fragment.class) {
        Object[] args = {who, thread, token, target, intent, request, options};
        return (ActivityResult) Hidden.call(method, new Instrumentation(), args);
      }
    }
    throw new Hidden.Missing("Instrumentation.execStartActivity for a fragment");
  }

  @Override
  public void execStartActivities(
      Context who,
      IBinder thread,
      IBinder token,
      Activity target,
      Intent[] intents,
      Bundle options) {
    java.util.List<Intent> allowed = new java.util.ArrayList<>();
    for (Intent intent : intents) {
      if (Intents.launching(who, intent, -1) == null) {
        allowed.add(intent);
      }
    }
    if (!allowed.isEmpty()) {
      super.execStartActivities(
          who, thread, token, target, allowed.toArray(new Intent[0]), options);
    }
  }
}
