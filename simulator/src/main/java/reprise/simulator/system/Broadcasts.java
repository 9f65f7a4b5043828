package reprise.simulator.system;

import android.app.ActivityManager;
import android.content.IIntentReceiver;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.ActivityInfo;
import android.content.res.CompatibilityInfo;
import android.os.BatteryManager;
import android.os.Bundle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import reprise.simulator.link.Members;

/**
 * Delivers broadcasts. Registered receivers get an unordered one all at once; manifest receivers,
 * and every receiver of an ordered one, take turns.
 */
final class Broadcasts {
  private record Registration(IIntentReceiver receiver, IntentFilter filter) {}

  /** A broadcast whose receivers take turns, with the result so far. */
  private static final class Serial {
    final Deque<Object> receivers = new ArrayDeque<>();
    Intent intent;
    boolean ordered;
    IIntentReceiver last;
    int code;
    String data;
    Bundle extras;
  }

  private final List<Registration> registrations = new ArrayList<>();
  private final List<Intent> sticky = new ArrayList<>(List.of(battery()));
  private final Deque<Serial> serials = new ArrayDeque<>();
  private final InstalledApp app;
  private final Client client;
  private boolean awaiting;

  Broadcasts(InstalledApp app, Client client) {
    this.app = app;
    this.client = client;
  }

  void processDied() {
    registrations.clear();
    serials.clear();
    awaiting = false;
  }

  /** An unordered broadcast from outside the app. */
  void send(Intent intent) {
    Serial serial = new Serial();
    serial.intent = intent;
    enqueue(serial, intent.getType());
  }

  public Intent registerReceiver(IIntentReceiver receiver, IntentFilter filter) {
    List<Intent> stuck =
        sticky.stream().filter(intent -> InstalledApp.matches(filter, intent, null)).toList();
    if (receiver != null) {
      registrations.add(new Registration(receiver, new IntentFilter(filter)));
      for (Intent intent : stuck) {
        Serial serial = new Serial();
        serial.intent = intent;
        deliver(receiver, serial, false, true);
      }
    }
    return stuck.isEmpty() ? null : Wire.copy(stuck.get(0));
  }

  public void unregisterReceiver(IIntentReceiver receiver) {
    registrations.removeIf(registration -> registration.receiver == receiver);
  }

  public int broadcastIntent(
      Intent intent,
      IIntentReceiver last,
      int code,
      Bundle extras,
      boolean ordered,
      boolean stick,
      Call call) {
    Serial serial = new Serial();
    serial.intent = Wire.copy(intent);
    serial.ordered = ordered;
    serial.last = last;
    serial.code = code;
    serial.data = call.last(String.class, 0);
    serial.extras = Wire.copy(extras);
    if (stick) {
      unbroadcastIntent(intent);
      sticky.add(serial.intent);
    }
    enqueue(serial, call.last(String.class, 1));
    return ActivityManager.BROADCAST_SUCCESS;
  }

  public void unbroadcastIntent(Intent intent) {
    sticky.removeIf(intent::filterEquals);
  }

  public void finishReceiver(int code, String data, Bundle extras, boolean abort) {
    if (!awaiting) {
      return;
    }
    Serial serial = serials.element();
    serial.code = code;
    serial.data = data;
    serial.extras = Wire.copy(extras);
    if (abort && serial.ordered) {
      serial.receivers.clear();
    }
    awaiting = false;
    proceed();
  }

  private void enqueue(Serial serial, String type) {
    Intent intent = serial.intent;
    boolean ours = intent.getPackage() == null || intent.getPackage().equals(app.name());
    registrations.stream()
        .filter(
            each ->
                ours
                    && intent.getComponent() == null
                    && InstalledApp.matches(each.filter, intent, type))
        .sorted(Comparator.comparingInt(each -> -each.filter.getPriority()))
        .map(Registration::receiver)
        .distinct()
        .forEach(
            receiver -> {
              if (serial.ordered) {
                serial.receivers.add(receiver);
              } else {
                deliver(receiver, serial, false, false);
              }
            });
    // Since Android 8, an app's manifest hears only the broadcasts that are addressed to it.
    if (app.targetSdk() < 26 || intent.getComponent() != null || intent.getPackage() != null) {
      serial.receivers.addAll(
          app.<ActivityInfo>match(app.manifest().receivers, intent, type, false));
    }
    serials.add(serial);
    proceed();
  }

  private void proceed() {
    while (!awaiting && !serials.isEmpty()) {
      Serial serial = serials.element();
      Object next = serial.receivers.poll();
      if (next instanceof ActivityInfo info) {
        awaiting = true;
        client.start();
        client.call(
            "scheduleReceiver",
            Wire.copy(serial.intent).setClassName(info.packageName, info.name),
            info,
            CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
            serial.code,
            Members.maybe(String.class, serial.data),
            Members.maybe(Bundle.class, Wire.copy(serial.extras)),
            serial.ordered);
      } else if (next == null) {
        serials.remove();
        if (serial.last != null) {
          deliver(serial.last, serial, false, false);
        }
      } else if (registrations.stream().anyMatch(each -> each.receiver == next)) {
        awaiting = true;
        deliver((IIntentReceiver) next, serial, true, false);
      }
    }
  }

  private void deliver(IIntentReceiver receiver, Serial serial, boolean ordered, boolean stuck) {
    client.call(
        "scheduleRegisteredReceiver",
        receiver,
        Wire.copy(serial.intent),
        serial.code,
        Members.maybe(String.class, serial.data),
        Members.maybe(Bundle.class, Wire.copy(serial.extras)),
        ordered,
        stuck,
        !ordered); // Whether the app may skip its report.
  }

  private static Intent battery() {
    return new Intent(Intent.ACTION_BATTERY_CHANGED)
        .putExtra(BatteryManager.EXTRA_PRESENT, true)
        .putExtra(BatteryManager.EXTRA_LEVEL, 100)
        .putExtra(BatteryManager.EXTRA_SCALE, 100)
        .putExtra(BatteryManager.EXTRA_STATUS, BatteryManager.BATTERY_STATUS_FULL)
        .putExtra(BatteryManager.EXTRA_HEALTH, BatteryManager.BATTERY_HEALTH_GOOD)
        .putExtra(BatteryManager.EXTRA_TECHNOLOGY, "Li-ion")
        .putExtra(BatteryManager.EXTRA_PLUGGED, BatteryManager.BATTERY_PLUGGED_USB);
  }
}
