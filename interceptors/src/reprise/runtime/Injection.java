package reprise.runtime;

import android.os.Handler;
import android.os.Looper;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;
import android.view.inputmethod.InputConnection;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Brings the app the inputs that a phone's {@code input} command cannot make: text beyond ASCII,
 * and several fingers at once.
 *
 * <p>Each travels in a message that counts as the system's own, so it is captured like any other
 * input, and what it makes the app throw is the app's crash.
 */
final class Injection implements Runnable {
  private static View touched;
  private static long touchedAt;

  private final Runnable delivery;

  private Injection(Runnable delivery) {
    this.delivery = delivery;
  }

  @Override
  public void run() {
    delivery.run();
  }

  private static void send(Runnable delivery) {
    new Handler(Looper.getMainLooper()).post(new Injection(delivery));
  }

  /** On the main thread. False if the keyboard serves no field. */
  static boolean type(String text) {
    if (Typing.connection() == null) {
      return false;
    }
    send(
        () -> {
          InputConnection connection = Typing.connection();
          if (connection != null) {
            connection.commitText(text, 1);
          }
        });
    return true;
  }

  /** One report of the touch screen, in the screen's coordinates, for the window on top. */
  static void touch(JSONObject report) throws JSONException {
    JSONArray pointers = report.getJSONArray("pointers");
    int count = pointers.length();
    MotionEvent.PointerProperties[] fingers = new MotionEvent.PointerProperties[count];
    MotionEvent.PointerCoords[] places = new MotionEvent.PointerCoords[count];
    for (int i = 0; i < count; i++) {
      JSONObject pointer = pointers.getJSONObject(i);
      fingers[i] = new MotionEvent.PointerProperties();
      fingers[i].id = pointer.getInt("id");
      fingers[i].toolType = MotionEvent.TOOL_TYPE_FINGER;
      places[i] = new MotionEvent.PointerCoords();
      places[i].x = (float) pointer.getDouble("x");
      places[i].y = (float) pointer.getDouble("y");
      places[i].pressure = 1;
    }
    int action = action(report.getString("action"), report.getInt("index"), count);
    long now = SystemClock.uptimeMillis();
    send(() -> deliver(action, now, fingers, places));
  }

  private static int action(String name, int index, int count) {
    int finger = index << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    if (name.equals("down")) {
      return count > 1 ? MotionEvent.ACTION_POINTER_DOWN | finger : MotionEvent.ACTION_DOWN;
    }
    if (name.equals("up")) {
      return count > 1 ? MotionEvent.ACTION_POINTER_UP | finger : MotionEvent.ACTION_UP;
    }
    return name.equals("move") ? MotionEvent.ACTION_MOVE : MotionEvent.ACTION_CANCEL;
  }

  private static void deliver(
      int action,
      long time,
      MotionEvent.PointerProperties[] fingers,
      MotionEvent.PointerCoords[] places) {
    if (action == MotionEvent.ACTION_DOWN) {
      List<View> shown = Windows.shown();
      touched = shown.isEmpty() ? null : shown.get(shown.size() - 1);
      touchedAt = time;
    }
    View root = touched;
    if (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL) {
      touched = null;
    }
    if (root == null || root.getParent() == null) {
      return;
    }
    int source = InputDevice.SOURCE_TOUCHSCREEN;
    MotionEvent event =
        MotionEvent.obtain(
            touchedAt, time, action, fingers.length, fingers, places, 0, 0, 1, 1, 0, 0, source, 0);
    int[] origin = new int[2];
    root.getLocationOnScreen(origin);
    event.offsetLocation(-origin[0], -origin[1]);
    Hidden.deliverAfterKeyboard(root, event);
  }
}
