package reprise.simulator.system;

import android.app.ITransientNotification;
import android.app.Notification;
import android.app.NotificationChannel;
import android.content.pm.ParceledListSlice;
import android.os.Binder;
import android.os.IBinder;
import android.os.UserHandle;
import android.service.notification.StatusBarNotification;
import android.util.Log;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import reprise.simulator.link.Members;

/** Keeps the app's notifications and channels, and shows its toasts one after another. */
final class Notifications {
  private record Toast(Object callback, boolean isLong) {}

  private final Map<List<Object>, StatusBarNotification> posted = new LinkedHashMap<>();
  private final Map<String, NotificationChannel> channels = new LinkedHashMap<>();
  private final Deque<Toast> toasts = new ArrayDeque<>();
  private final Client client;
  private Timers.Timer toastEnd;

  Notifications(Client client) {
    this.client = client;
  }

  void processDied() {
    toasts.clear();
  }

  public void enqueueNotificationWithTag(
      String owner, String caller, String tag, int id, Notification notification) {
    posted.put(
        Arrays.asList(tag, id),
        new StatusBarNotification(
            owner,
            caller,
            id,
            tag,
            InstalledApp.UID,
            0,
            notification,
            UserHandle.SYSTEM,
            null,
            System.currentTimeMillis()));
  }

  public void cancelNotificationWithTag(int id, Call call) {
    posted.remove(Arrays.asList(call.last(String.class, 0), id));
  }

  public void cancelAllNotifications() {
    posted.clear();
  }

  public List<StatusBarNotification> getAppActiveNotifications() {
    return new ArrayList<>(posted.values());
  }

  public boolean areNotificationsEnabled() {
    return true;
  }

  public void createNotificationChannels(ParceledListSlice<NotificationChannel> created) {
    created.getList().forEach(channel -> channels.putIfAbsent(channel.getId(), Wire.copy(channel)));
  }

  public NotificationChannel getNotificationChannel(Call call) {
    return Wire.copy(channels.get(call.last(String.class, 0)));
  }

  public List<NotificationChannel> getNotificationChannels() {
    return new ArrayList<>(channels.values());
  }

  public void deleteNotificationChannel(String owner, String id) {
    channels.remove(id);
  }

  /** The system draws these itself, outside the app's windows, so they appear only in the log. */
  public boolean enqueueTextToast(CharSequence text) {
    Log.i("Toast", String.valueOf(text));
    return true;
  }

  public boolean enqueueToast(ITransientNotification callback, int duration) {
    if (toasts.stream().noneMatch(toast -> toast.callback == callback)) {
      toasts.add(new Toast(callback, duration == android.widget.Toast.LENGTH_LONG));
      if (toasts.size() == 1) {
        showToast();
      }
    }
    return true;
  }

  public void cancelToast(ITransientNotification callback, IBinder token) {
    Predicate<Toast> named =
        toast ->
            toast.callback == callback
                || (token != null && Members.get(toast.callback, "mToken") == token);
    if (!toasts.isEmpty() && named.test(toasts.element())) {
      toastEnd.cancel();
      hideToast();
    } else {
      toasts.removeIf(named);
    }
  }

  private void showToast() {
    Toast toast = toasts.element();
    client.send(() -> Members.call(toast.callback, "show", new Binder()));
    toastEnd = Timers.after(toast.isLong ? 3500 : 2000, this::hideToast);
  }

  private void hideToast() {
    Toast toast = toasts.remove();
    client.send(() -> Members.call(toast.callback, "hide"));
    if (!toasts.isEmpty()) {
      showToast();
    }
  }
}
