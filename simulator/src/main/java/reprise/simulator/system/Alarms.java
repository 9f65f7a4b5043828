package reprise.simulator.system;

import android.app.AlarmManager;
import android.app.IAlarmCompleteListener;
import android.app.IAlarmListener;
import android.app.PendingIntent;
import android.os.SystemClock;
import java.util.HashMap;
import java.util.Map;
import reprise.simulator.link.Members;

/** The alarm service. Alarms are exact, and end with the process that set them. */
final class Alarms {
  private static final long SHORTEST_INTERVAL_MILLIS = 60_000;

  private final Map<Object, Timers.Timer> alarms = new HashMap<>();
  private final PendingIntents pendingIntents;
  private final Client client;

  Alarms(PendingIntents pendingIntents, Client client) {
    this.pendingIntents = pendingIntents;
    this.client = client;
  }

  public void set(
      int type,
      long time,
      long window,
      long interval,
      PendingIntent operation,
      IAlarmListener listener) {
    remove(operation, listener);
    boolean wallClock = type == AlarmManager.RTC || type == AlarmManager.RTC_WAKEUP;
    long now = wallClock ? System.currentTimeMillis() : SystemClock.elapsedRealtime();
    schedule(time - now, interval, operation, listener);
  }

  public void remove(PendingIntent operation, IAlarmListener listener) {
    Timers.Timer timer = alarms.remove(operation != null ? operation : listener);
    if (timer != null) {
      timer.cancel();
    }
  }

  public boolean canScheduleExactAlarms() {
    return true;
  }

  private void schedule(
      long delay, long interval, PendingIntent operation, IAlarmListener listener) {
    Runnable fire =
        () -> {
          if (operation != null) {
            pendingIntents.sendIntentSender(operation.getTarget(), null);
          } else {
            client.send(
                () -> Members.call(listener, "doAlarm", Endpoint.of(IAlarmCompleteListener.class)));
          }
          if (interval > 0) {
            schedule(Math.max(interval, SHORTEST_INTERVAL_MILLIS), interval, operation, listener);
          }
        };
    alarms.put(operation != null ? operation : listener, Timers.after(delay, fire));
  }
}
