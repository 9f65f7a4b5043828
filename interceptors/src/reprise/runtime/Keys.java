package reprise.runtime;

import android.os.SystemClock;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.View;

/** Records keys, Back among them, and rebuilds them. */
final class Keys {
  static final String TYPE = "key";

  /** One key may pass both of the places where keys are captured. */
  private static KeyEvent last;

  private static long lastTime;
  private static int lastAction;

  private Keys() {}

  static void capture(View root, KeyEvent event, boolean beforeKeyboard) {
    boolean seen =
        event == last && event.getEventTime() == lastTime && event.getAction() == lastAction;
    if (!Inputs.isLive() || (seen && beforeKeyboard)) {
      return;
    }
    last = event;
    lastTime = event.getEventTime();
    lastAction = event.getAction();
    if (!Session.takesInput()) {
      Session.deviate(Deviation.EXTRA_TASK, 0, "a key was pressed on the device during the replay");
      return;
    }
    Struct input = Inputs.at(TYPE, root);
    input.fields.putAll(describe(event).fields);
    Passwords.mark(input, event);
    Inputs.record(
        input.with("beforeKeyboard", beforeKeyboard).with("touchMode", root.isInTouchMode()));
  }

  static Struct describe(KeyEvent event) {
    Struct key =
        new Struct(TYPE).with("action", event.getAction()).with("code", event.getKeyCode());
    key.with("down", event.getDownTime()).with("time", event.getEventTime());
    key.with("repeat", event.getRepeatCount()).with("meta", event.getMetaState());
    key.with("scan", event.getScanCode()).with("flags", event.getFlags());
    return key.with("source", event.getSource());
  }

  static KeyEvent rebuild(Struct key) {
    long time = key.number("time").longValue();
    long delay = Session.isStrict() ? 0 : SystemClock.uptimeMillis() - time;
    return new KeyEvent(
        key.number("down").longValue() + delay,
        time + delay,
        key.integer("action"),
        key.integer("code"),
        key.integer("repeat"),
        key.integer("meta"),
        KeyCharacterMap.VIRTUAL_KEYBOARD,
        key.integer("scan"),
        key.integer("flags"),
        key.integer("source"));
  }

  /** Null while the window is missing or, since it would drop the key, lacks the focus. */
  static Inputs.Delivery prepare(Struct input, boolean patient) {
    View root = Inputs.window(input, patient);
    if (root == null || (patient && !root.hasWindowFocus())) {
      return null;
    }
    KeyEvent event = rebuild(input);
    if (!Session.isStrict()) {
      // The run's own trace must hold the key as it was delivered, or it would not replay.
      input.fields.putAll(Inputs.at(TYPE, root).fields);
      input.fields.putAll(describe(event).fields);
    }
    return () -> {
      WindowFocus.catchUp(root, input);
      // The key that leaves touch mode is consumed before it can be captured.
      Hidden.ensureTouchMode(root, (Boolean) input.get("touchMode"));
      if ((Boolean) input.get("beforeKeyboard")) {
        root.dispatchKeyEventPreIme(event);
      } else {
        Hidden.deliverAfterKeyboard(root, event);
      }
    };
  }
}
