package reprise.simulator.system;

import android.app.ActivityManager;
import android.app.PendingIntent;
import android.content.IIntentSender;
import android.content.Intent;
import android.os.IBinder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Holds the intents that the app has handed to the system to send later. */
final class PendingIntents {
  /** The system's side of a {@link PendingIntent}. */
  private static final class Entry {
    int kind;
    int request;
    int flags;
    Intent[] intents;
    IIntentSender sender;
  }

  private static final int CONTROL_FLAGS =
      PendingIntent.FLAG_NO_CREATE
          | PendingIntent.FLAG_CANCEL_CURRENT
          | PendingIntent.FLAG_UPDATE_CURRENT;

  private final List<Entry> entries = new ArrayList<>();
  private final InstalledApp app;
  private final Activities activities;
  private final Services services;
  private final Broadcasts broadcasts;

  PendingIntents(
      InstalledApp app, Activities activities, Services services, Broadcasts broadcasts) {
    this.app = app;
    this.activities = activities;
    this.services = services;
    this.broadcasts = broadcasts;
  }

  public IIntentSender getIntentSender(int kind, int request, Intent[] given, int flags) {
    Intent[] intents = Arrays.stream(given).map(Wire::copy).toArray(Intent[]::new);
    for (Entry entry : entries) {
      if (entry.kind == kind
          && entry.request == request
          && entry.flags == (flags & ~CONTROL_FLAGS)
          && last(entry.intents).filterEquals(last(intents))) {
        if ((flags & PendingIntent.FLAG_CANCEL_CURRENT) != 0) {
          entries.remove(entry);
          break;
        }
        entry.intents = (flags & PendingIntent.FLAG_UPDATE_CURRENT) != 0 ? intents : entry.intents;
        return entry.sender;
      }
    }
    if ((flags & PendingIntent.FLAG_NO_CREATE) != 0) {
      return null;
    }
    Entry entry = new Entry();
    entry.kind = kind;
    entry.request = request;
    entry.flags = flags & ~CONTROL_FLAGS;
    entry.intents = intents;
    entry.sender = Endpoint.of(IIntentSender.class);
    entries.add(entry);
    return entry.sender;
  }

  public void cancelIntentSender(IIntentSender sender) {
    entries.remove(find(sender));
  }

  public int sendIntentSender(IIntentSender sender, Intent fillIn) {
    return send(sender, fillIn, null, null, -1);
  }

  public int startActivityIntentSender(
      IIntentSender sender, Intent fillIn, int request, Call call) {
    return send(sender, fillIn, call.last(IBinder.class, 0), call.last(String.class, 0), request);
  }

  public String getPackageForIntentSender() {
    return app.name();
  }

  public int getUidForIntentSender() {
    return InstalledApp.UID;
  }

  public Object getInfoForIntentSender(IIntentSender sender) {
    Entry entry = find(sender);
    boolean immutable = entry != null && (entry.flags & PendingIntent.FLAG_IMMUTABLE) != 0;
    return new ActivityManager.PendingIntentInfo(
        app.name(), InstalledApp.UID, immutable, entry == null ? 0 : entry.kind);
  }

  private int send(IIntentSender sender, Intent fillIn, IBinder from, String who, int request) {
    Entry entry = find(sender);
    if (entry == null) {
      return ActivityManager.START_CANCELED;
    }
    if ((entry.flags & PendingIntent.FLAG_ONE_SHOT) != 0) {
      entries.remove(entry);
    }
    Intent intent = Wire.copy(last(entry.intents));
    if (fillIn != null && (entry.flags & PendingIntent.FLAG_IMMUTABLE) == 0) {
      intent.fillIn(fillIn, entry.flags);
    }
    switch (entry.kind) {
      case ActivityManager.INTENT_SENDER_BROADCAST -> broadcasts.send(intent);
      case ActivityManager.INTENT_SENDER_ACTIVITY -> {
        for (int i = 0; i < entry.intents.length - 1; i++) {
          activities.start(entry.intents[i], entry.intents[i].getType(), null, null, -1);
        }
        activities.start(intent, intent.getType(), from, who, request);
      }
      default -> services.startService(intent, intent.getType());
    }
    return ActivityManager.START_SUCCESS;
  }

  private Entry find(IIntentSender sender) {
    return entries.stream().filter(entry -> entry.sender == sender).findFirst().orElse(null);
  }

  private static Intent last(Intent[] intents) {
    return intents[intents.length - 1];
  }
}
