package reprise.runtime;

import android.graphics.PointF;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.MotionEvent.PointerCoords;
import android.view.MotionEvent.PointerProperties;
import android.view.View;
import java.util.ArrayList;
import java.util.List;

/** Records touches and other motion with all their pointers and history, and rebuilds them. */
final class Touches {
  private static final int[] AXES = {
    MotionEvent.AXIS_X,
    MotionEvent.AXIS_Y,
    MotionEvent.AXIS_PRESSURE,
    MotionEvent.AXIS_SIZE,
    MotionEvent.AXIS_TOUCH_MAJOR,
    MotionEvent.AXIS_TOUCH_MINOR,
    MotionEvent.AXIS_ORIENTATION,
    MotionEvent.AXIS_VSCROLL,
    MotionEvent.AXIS_HSCROLL,
    MotionEvent.AXIS_TILT
  };

  private static boolean down;

  /**
   * For the gesture being replayed: its window, and how far it has been moved in space and time.
   */
  private static View gestureRoot;

  private static final PointF SHIFT = new PointF();
  private static long delay;

  private Touches() {}

  static boolean isDown() {
    return down;
  }

  /** On replay, a real finger is ignored. */
  static boolean capture(View root, MotionEvent event, Schedule.Action<Boolean> dispatch) {
    if (!Inputs.isLive()) {
      return dispatch.run();
    }
    if (!Session.takesInput()) {
      return true;
    }
    record(root, event);
    Inputs.depth++;
    try {
      return dispatch.run();
    } finally {
      Inputs.depth--;
    }
  }

  /** The event is in the root's coordinates. */
  static void record(View root, MotionEvent event) {
    Struct[] input = new Struct[1];
    Loop.main.quietly(() -> input[0] = describe(root, event));
    Inputs.record(input[0]);
    track(event.getActionMasked());
  }

  private static void track(int action) {
    boolean ends = action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL;
    down = action == MotionEvent.ACTION_DOWN || (down && !ends);
  }

  private static boolean isTouch(MotionEvent event) {
    int action = event.getActionMasked();
    return event.isFromSource(InputDevice.SOURCE_CLASS_POINTER)
        && action <= MotionEvent.ACTION_POINTER_UP;
  }

  private static Struct describe(View root, MotionEvent event) {
    Struct input = Inputs.at(isTouch(event) ? "touch" : "motion", root);
    input.with("action", event.getAction());
    input.with("x", event.getX()).with("y", event.getY());
    boolean starts = event.getActionMasked() == MotionEvent.ACTION_DOWN;
    input.with("target", starts ? Targets.at(root, event.getX(), event.getY()) : null);
    input.with("down", event.getDownTime()).with("source", event.getSource());
    input.with("meta", event.getMetaState()).with("buttons", event.getButtonState());
    input.with("edges", event.getEdgeFlags()).with("flags", event.getFlags());
    input.with("left", event.getRawX() - event.getX()).with("top", event.getRawY() - event.getY());
    List<Object> pointers = new ArrayList<>();
    for (int i = 0; i < event.getPointerCount(); i++) {
      pointers.add(
          new Struct("pointer")
              .with("id", event.getPointerId(i))
              .with("tool", event.getToolType(i)));
    }
    List<Object> samples = new ArrayList<>();
    for (int age = 0; age <= event.getHistorySize(); age++) {
      samples.add(sample(event, age));
    }
    return input.with("pointers", pointers).with("samples", samples);
  }

  /** Its time, then each pointer's axes. */
  private static List<Object> sample(MotionEvent event, int age) {
    boolean past = age < event.getHistorySize();
    List<Object> sample = new ArrayList<>();
    sample.add(past ? event.getHistoricalEventTime(age) : event.getEventTime());
    for (int i = 0; i < event.getPointerCount(); i++) {
      for (int axis : AXES) {
        sample.add(past ? event.getHistoricalAxisValue(axis, i, age) : event.getAxisValue(axis, i));
      }
    }
    return sample;
  }

  /** Null if the touch has nowhere to go yet. */
  static Inputs.Delivery prepare(Struct input, boolean patient) {
    int action = input.integer("action") & MotionEvent.ACTION_MASK;
    boolean touch = input.type.equals("touch");
    boolean starts = !touch || action == MotionEvent.ACTION_DOWN;
    View root = gestureRoot;
    if (starts || action == MotionEvent.ACTION_OUTSIDE || Session.isStrict()) {
      root = Inputs.window(input, patient && action != MotionEvent.ACTION_OUTSIDE);
      // A window that its first touch dismissed still gets the rest of the gesture.
      root = root == null && !starts && Session.isStrict() ? gestureRoot : root;
      if (root == null || (starts && !aim(root, input, patient))) {
        return null;
      }
    }
    if (starts) {
      gestureRoot = root;
    } else if (root == null && Haste.on) {
      // The rest of a gesture is lost with its first touch.
      return null;
    }
    View window = root;
    MotionEvent event = rebuild(input);
    if (!Session.isStrict() && window != null && window.getParent() != null) {
      // The run's own trace must hold the touch where it landed, or it would not replay.
      input.fields.putAll(describe(window, event).fields);
    }
    return () -> {
      track(action);
      if (window == null || window.getParent() == null) {
        return;
      }
      WindowFocus.catchUp(window, input);
      // The view root enters touch mode and hides tooltips. It also applies its pan once more.
      event.offsetLocation(0, -Hidden.pan(window));
      Hidden.deliverAfterKeyboard(window, event);
    };
  }

  static void abandonGesture() {
    gestureRoot = null;
  }

  /** A strict run checks that the same view is there. A guided one moves the gesture to it. */
  private static boolean aim(View root, Struct input, boolean patient) {
    Struct target = (Struct) input.get("target");
    SHIFT.set(0, 0);
    if (Session.isStrict()) {
      return target == null
          || Targets.isSame(target, Targets.at(root, input.real("x"), input.real("y")));
    }
    // The framework's gesture timers run live, so event times must be the real clock's.
    delay = SystemClock.uptimeMillis() - input.number("down").longValue();
    if (root.getWidth() == 0
        || (patient && Session.mode == Mode.GUIDED && root.isLayoutRequested())) {
      return false;
    }
    if (Haste.on && (Boolean) input.get("focus") && Haste.isCovered(root)) {
      return false;
    }
    if (target == null) {
      return true;
    }
    if (Session.mode != Mode.GUIDED) {
      // A person too would let a popup finish sliding in.
      return !patient
          || !Rest.isDisplaced(root)
          || Targets.isSame(target, Targets.at(root, input.real("x"), input.real("y")));
    }
    PointF point = Targets.locate(root, target);
    if (point != null) {
      SHIFT.set(point.x - input.real("x"), point.y - input.real("y"));
    }
    return point != null;
  }

  /** Made in screen coordinates and then moved into the window, which gives both kinds. */
  private static MotionEvent rebuild(Struct input) {
    List<?> pointers = input.list("pointers");
    PointerProperties[] properties = new PointerProperties[pointers.size()];
    for (int i = 0; i < properties.length; i++) {
      properties[i] = new PointerProperties();
      properties[i].id = ((Struct) pointers.get(i)).integer("id");
      properties[i].toolType = ((Struct) pointers.get(i)).integer("tool");
    }
    float left = input.real("left");
    float top = input.real("top");
    int meta = input.integer("meta");
    MotionEvent event = null;
    for (Object item : input.list("samples")) {
      List<?> sample = (List<?>) item;
      long time = ((Number) sample.get(0)).longValue() + delay;
      PointerCoords[] coords = coords(sample, properties.length, left + SHIFT.x, top + SHIFT.y);
      if (event != null) {
        event.addBatch(time, coords, meta);
        continue;
      }
      event =
          MotionEvent.obtain(
              input.number("down").longValue() + delay,
              time,
              input.integer("action"),
              properties.length,
              properties,
              coords,
              meta,
              input.integer("buttons"),
              1,
              1,
              0,
              input.integer("edges"),
              input.integer("source"),
              input.integer("flags"));
    }
    event.offsetLocation(-left, -top);
    return event;
  }

  private static PointerCoords[] coords(List<?> sample, int pointers, float dx, float dy) {
    PointerCoords[] coords = new PointerCoords[pointers];
    int next = 1;
    for (int i = 0; i < pointers; i++) {
      coords[i] = new PointerCoords();
      for (int axis : AXES) {
        coords[i].setAxisValue(axis, ((Number) sample.get(next++)).floatValue());
      }
      coords[i].x += dx;
      coords[i].y += dy;
    }
    return coords;
  }
}
