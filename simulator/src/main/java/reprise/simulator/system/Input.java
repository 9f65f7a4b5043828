package reprise.simulator.system;

import android.os.SystemClock;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.WindowManager.LayoutParams;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Sends touches to the window under the first finger, and keys to the one with focus. */
final class Input {
  private static final int TOUCHSCREEN = 2;
  private static final long FOCUS_WAIT_MILLIS = 5000;

  private final Windows windows;
  private final Deque<KeyEvent> waitingKeys = new ArrayDeque<>();
  private WindowEntry touched;
  private long touchTime;
  private long keyTime;
  private int sequence;

  Input(Windows windows) {
    this.windows = windows;
    windows.whenFocused(this::deliverKeys);
  }

  void processDied() {
    touched = null;
    waitingKeys.clear();
  }

  /** {@code action} is a {@link MotionEvent}'s; the arrays describe every finger on the screen. */
  void touch(int action, int[] ids, float[] xs, float[] ys) {
    if (action == MotionEvent.ACTION_DOWN) {
      touchTime = SystemClock.uptimeMillis();
      touched = null;
      List<WindowEntry> visible = windows.visible();
      for (int i = visible.size() - 1; i >= 0 && touched == null; i--) {
        WindowEntry window = visible.get(i);
        if (window.activity != null && window.activity != windows.front()) {
          continue;
        }
        boolean modal =
            !window.has(LayoutParams.FLAG_NOT_FOCUSABLE | LayoutParams.FLAG_NOT_TOUCH_MODAL);
        boolean inside = window.frame.contains((int) xs[0], (int) ys[0]);
        if (!window.has(LayoutParams.FLAG_NOT_TOUCHABLE) && (modal || inside)) {
          touched = window;
        } else if (window.has(LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH)) {
          deliver(window, motion(window, MotionEvent.ACTION_OUTSIDE, ids, xs, ys));
        }
      }
    }
    if (touched != null) {
      deliver(touched, motion(touched, action, ids, xs, ys));
    }
    if (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL) {
      touched = null;
    }
  }

  /** Between two windows, a key waits for the next one to gain focus. */
  void key(int action, int code, int meta) {
    long now = SystemClock.uptimeMillis();
    keyTime = action == KeyEvent.ACTION_DOWN ? now : keyTime;
    if (windows.front() != null || windows.focused() != null) {
      waitingKeys.add(
          new KeyEvent(
              keyTime,
              now,
              action,
              code,
              0,
              meta,
              KeyCharacterMap.VIRTUAL_KEYBOARD,
              0,
              KeyEvent.FLAG_FROM_SYSTEM,
              InputDevice.SOURCE_KEYBOARD));
      deliverKeys();
    }
  }

  private void deliverKeys() {
    while (windows.focused() != null && !waitingKeys.isEmpty()) {
      KeyEvent key = waitingKeys.remove();
      if (SystemClock.uptimeMillis() - key.getEventTime() < FOCUS_WAIT_MILLIS) {
        deliver(windows.focused(), key);
      }
    }
  }

  private void deliver(WindowEntry window, InputEvent event) {
    window.receive("dispatchInputEvent", ++sequence, event);
  }

  private MotionEvent motion(WindowEntry window, int action, int[] ids, float[] xs, float[] ys) {
    MotionEvent.PointerProperties[] fingers = MotionEvent.PointerProperties.createArray(ids.length);
    MotionEvent.PointerCoords[] places = MotionEvent.PointerCoords.createArray(ids.length);
    for (int i = 0; i < ids.length; i++) {
      fingers[i].id = ids[i];
      fingers[i].toolType = MotionEvent.TOOL_TYPE_FINGER;
      places[i].x = xs[i];
      places[i].y = ys[i];
      places[i].pressure = 1;
      places[i].size = 0.05f;
    }
    long now = SystemClock.uptimeMillis();
    MotionEvent event =
        MotionEvent.obtain(
            touchTime,
            now,
            action,
            ids.length,
            fingers,
            places,
            0,
            0,
            1,
            1,
            TOUCHSCREEN,
            0,
            InputDevice.SOURCE_TOUCHSCREEN,
            0);
    event.offsetLocation(-window.frame.left, -window.frame.top);
    return event;
  }
}
