package reprise.runtime;

import android.app.Activity;
import android.app.PendingIntent;
import android.app.PendingIntent.CanceledException;
import android.app.PendingIntent.OnFinished;
import android.content.Context;
import android.content.Intent;
import android.content.IntentSender;
import android.content.IntentSender.SendIntentException;
import android.os.Bundle;
import android.os.Handler;

/**
 * Keeps pending intents within the app, where other apps are out of reach.
 *
 * <p>The app's own are confined as they are made, since an alarm or a notification may send them
 * long after the replay. What another app has made cannot be looked into, and counts as cancelled.
 */
public final class PendingIntents {
  private static final String WITHHELD = "a replay does not send another app's intent";

  private PendingIntents() {}

  private static boolean isOwn(String creator) {
    return Hidden.boundApplication().packageName.equals(creator);
  }

  private static PendingIntent own(PendingIntent pending) throws CanceledException {
    if (Reach.APPS.isGranted() || isOwn(pending.getCreatorPackage())) {
      return pending;
    }
    throw new CanceledException(WITHHELD);
  }

  private static IntentSender own(IntentSender sender) throws SendIntentException {
    if (Reach.APPS.isGranted() || isOwn(sender.getCreatorPackage())) {
      return sender;
    }
    throw new SendIntentException(WITHHELD);
  }

  public static PendingIntent getBroadcast(Context context, int request, Intent intent, int flags) {
    return PendingIntent.getBroadcast(context, request, Broadcasts.confined(intent), flags);
  }

  public static PendingIntent getService(Context context, int request, Intent intent, int flags) {
    return PendingIntent.getService(context, request, Intents.forService(intent), flags);
  }

  public static PendingIntent getForegroundService(
      Context context, int request, Intent intent, int flags) {
    return PendingIntent.getForegroundService(context, request, Intents.forService(intent), flags);
  }

  public static PendingIntent getActivity(Context context, int request, Intent intent, int flags) {
    return getActivity(context, request, intent, flags, null);
  }

  public static PendingIntent getActivity(
      Context context, int request, Intent intent, int flags, Bundle options) {
    return PendingIntent.getActivity(
        context, request, Intents.forActivity(context, intent), flags, options);
  }

  public static PendingIntent getActivities(
      Context context, int request, Intent[] intents, int flags) {
    return getActivities(context, request, intents, flags, null);
  }

  public static PendingIntent getActivities(
      Context context, int request, Intent[] intents, int flags, Bundle options) {
    Intent[] confined = new Intent[intents.length];
    for (int i = 0; i < intents.length; i++) {
      confined[i] = Intents.forActivity(context, intents[i]);
    }
    return PendingIntent.getActivities(context, request, confined, flags, options);
  }

  public static void send(PendingIntent pending) throws CanceledException {
    own(pending).send();
  }

  public static void send(PendingIntent pending, int code) throws CanceledException {
    own(pending).send(code);
  }

  public static void send(PendingIntent pending, Bundle options) throws CanceledException {
    own(pending).send(options);
  }

  public static void send(PendingIntent pending, Context context, int code, Intent fill)
      throws CanceledException {
    own(pending).send(context, code, fill);
  }

  public static void send(PendingIntent pending, int code, OnFinished finished, Handler handler)
      throws CanceledException {
    own(pending).send(code, finished, handler);
  }

  public static void send(
      PendingIntent pending,
      Context context,
      int code,
      Intent fill,
      OnFinished finished,
      Handler handler)
      throws CanceledException {
    own(pending).send(context, code, fill, finished, handler);
  }

  public static void send(
      PendingIntent pending,
      Context context,
      int code,
      Intent fill,
      OnFinished finished,
      Handler handler,
      String permission)
      throws CanceledException {
    own(pending).send(context, code, fill, finished, handler, permission);
  }

  public static void send(
      PendingIntent pending,
      Context context,
      int code,
      Intent fill,
      OnFinished finished,
      Handler handler,
      String permission,
      Bundle options)
      throws CanceledException {
    own(pending).send(context, code, fill, finished, handler, permission, options);
  }

  public static void sendIntent(
      IntentSender sender,
      Context context,
      int code,
      Intent fill,
      IntentSender.OnFinished finished,
      Handler handler)
      throws SendIntentException {
    own(sender).sendIntent(context, code, fill, finished, handler);
  }

  public static void sendIntent(
      IntentSender sender,
      Context context,
      int code,
      Intent fill,
      IntentSender.OnFinished finished,
      Handler handler,
      String permission)
      throws SendIntentException {
    own(sender).sendIntent(context, code, fill, finished, handler, permission);
  }

  public static void startIntentSender(
      Context context, IntentSender sender, Intent fill, int mask, int values, int extra)
      throws SendIntentException {
    context.startIntentSender(own(sender), fill, mask, values, extra);
  }

  public static void startIntentSender(
      Context context,
      IntentSender sender,
      Intent fill,
      int mask,
      int values,
      int extra,
      Bundle options)
      throws SendIntentException {
    context.startIntentSender(own(sender), fill, mask, values, extra, options);
  }

  public static void startIntentSenderForResult(
      Activity activity,
      IntentSender sender,
      int request,
      Intent fill,
      int mask,
      int values,
      int extra)
      throws SendIntentException {
    activity.startIntentSenderForResult(own(sender), request, fill, mask, values, extra);
  }

  public static void startIntentSenderForResult(
      Activity activity,
      IntentSender sender,
      int request,
      Intent fill,
      int mask,
      int values,
      int extra,
      Bundle options)
      throws SendIntentException {
    activity.startIntentSenderForResult(own(sender), request, fill, mask, values, extra, options);
  }
}
