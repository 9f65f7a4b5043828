package reprise.runtime;

import android.app.Activity;
import android.app.Instrumentation;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.ServiceConnection;
import android.content.pm.PackageManager;
import android.content.pm.ResolveInfo;
import android.os.Bundle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Intents between the app's activities and other apps.
 *
 * <p>What comes in from outside is a value, laid over whatever the system delivers on replay. What
 * the app says to itself stays live, so that another build can say something else.
 */
public final class Intents {
  private static final String REQUEST_PERMISSIONS = "android.content.pm.action.REQUEST_PERMISSIONS";

  /** The actions and data with which the app has started its own activities. */
  private static final Set<String> OWN = Collections.synchronizedSet(new HashSet<>());

  /** The request codes with which it last started another app. */
  private static final Set<Integer> FOREIGN = Collections.synchronizedSet(new HashSet<>());

  /** A subclass's callback passes the same object on to its superclass's. */
  private static final IdentityTable<Boolean> SEEN = new IdentityTable<>();

  /** The task that has been given its result. */
  private static Task answered;

  private Intents() {}

  /**
   * Notes a launch. Returns null if it may go ahead, and otherwise what stands for its result until
   * {@link #result} puts the recorded one in its place.
   */
  static Instrumentation.ActivityResult launching(Context context, Intent intent, int request) {
    if (!Session.began || intent == null) {
      return null;
    }
    if (isOwn(intent, context.getPackageManager().queryIntentActivities(intent, 0))) {
      Haste.noteActivityStart();
      OWN.add(key(intent));
      FOREIGN.remove(request);
      return null;
    }
    FOREIGN.add(request);
    boolean allowed = Reach.APPS.isGranted() || REQUEST_PERMISSIONS.equals(intent.getAction());
    return allowed ? null : new Instrumentation.ActivityResult(Activity.RESULT_CANCELED, null);
  }

  private static boolean isOwn(Intent intent, List<ResolveInfo> handlers) {
    String own = Hidden.boundApplication().packageName;
    if (target(intent) != null) {
      return target(intent).equals(own);
    }
    for (ResolveInfo handler : handlers) {
      if (!handler.activityInfo.packageName.equals(own)) {
        return false;
      }
    }
    return !handlers.isEmpty();
  }

  /** The package that an intent is addressed to, or null. */
  static String target(Intent intent) {
    ComponentName component = intent.getComponent();
    return component != null ? component.getPackageName() : intent.getPackage();
  }

  private static String key(Intent intent) {
    return intent.getAction() + " " + intent.getDataString();
  }

  public static int created(int site, Object activity, Bundle state) {
    if (Strand.observed() != null) {
      Defaults.renew();
    }
    return arrived(site, activity, ((Activity) activity).getIntent());
  }

  public static int arrived(int site, Object activity, Intent intent) {
    if (Strand.observed() != null && intent != null && SEEN.get(intent) == null) {
      SEEN.put(intent, true);
      if (!OWN.contains(key(intent))) {
        String question = "intent for " + Name.of(activity.getClass());
        Struct recorded = (Struct) Answers.ask(question, () -> IntentForm.toValue(intent, 0));
        if (Session.mode.followsValues()) {
          IntentForm.overlay(intent, recorded);
        }
      }
    }
    return Jobs.INLINE;
  }

  /** Where the arguments cannot be made the recorded ones, the callback is called afresh. */
  public static int result(int site, Object activity, int request, int code, Intent data) {
    Task task = Strand.observed();
    if (task == null || task == answered || !FOREIGN.contains(request)) {
      return Jobs.INLINE;
    }
    answered = task;
    Answers.Source live =
        () -> new Struct("result").with("code", code).with("data", IntentForm.toValue(data, 0));
    Struct result = (Struct) Answers.ask("result for " + Name.of(activity.getClass()), live);
    Struct recorded = (Struct) result.get("data");
    if (!Session.mode.followsValues()) {
      return Jobs.INLINE;
    }
    if (result.integer("code") != code || (recorded == null) != (data == null)) {
      Hidden.deliverResult(
          activity, request, result.integer("code"), IntentForm.toIntent(recorded));
      return Jobs.SKIP;
    }
    if (data != null) {
      IntentForm.overlay(data, recorded);
    }
    return Jobs.INLINE;
  }

  public static int permitted(
      int site, Object activity, int request, String[] names, int[] grants) {
    if (Strand.observed() != null && SEEN.get(grants) == null) {
      SEEN.put(grants, true);
      List<Object> live = new ArrayList<>();
      for (int grant : grants) {
        live.add(grant);
      }
      List<?> recorded =
          (List<?>) Answers.ask("grant " + java.util.Arrays.toString(names), () -> live);
      for (int i = 0; i < grants.length; i++) {
        grants[i] =
            i < recorded.size()
                ? ((Number) recorded.get(i)).intValue()
                : PackageManager.PERMISSION_DENIED;
      }
    }
    return Jobs.INLINE;
  }

  public static ComponentName startService(Context context, Intent intent) {
    return mayReach(intent) ? context.startService(intent) : intent.getComponent();
  }

  public static ComponentName startForegroundService(Context context, Intent intent) {
    return mayReach(intent) ? context.startForegroundService(intent) : intent.getComponent();
  }

  /** Binding to a class that is not there fails, yet lets the app unbind as usual. */
  public static boolean bindService(
      Context context, Intent intent, ServiceConnection connection, int flags) {
    return context.bindService(forService(intent), connection, flags);
  }

  /** The intent, or one that nothing answers if it is for another app that is out of reach. */
  static Intent forService(Intent intent) {
    return mayReach(intent) ? intent : absent();
  }

  static Intent forActivity(Context context, Intent intent) {
    boolean stays =
        mayReach(intent)
            || isOwn(intent, context.getPackageManager().queryIntentActivities(intent, 0));
    return stays ? intent : absent();
  }

  private static Intent absent() {
    String own = Hidden.boundApplication().packageName;
    return new Intent().setClassName(own, Intents.class.getName());
  }

  static boolean mayReach(Intent intent) {
    return Reach.APPS.isGranted()
        || intent == null
        || Hidden.boundApplication().packageName.equals(target(intent));
  }
}
