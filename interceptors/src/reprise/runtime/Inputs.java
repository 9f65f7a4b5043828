package reprise.runtime;

import android.view.View;
import java.util.List;

/** What touches, keys and typed text have in common: each is one task on the main thread. */
final class Inputs {
  /** Outside a strict run, how long an input waits for its window and its view to appear. */
  private static final long PATIENCE_MS = 4000;

  private static final Name NAME = Name.described("input");

  /** Above zero while an input is being handled, which may dispatch others of the app's making. */
  static int depth;

  private Inputs() {}

  /** An input that is ready to be handed to the app. */
  interface Delivery {
    void run();
  }

  /** Whether the event being dispatched now has come from the system. */
  static boolean isLive() {
    return Session.running && Loop.main.isBetweenMessages() && depth == 0;
  }

  /** The beginning of an input's description. */
  static Struct at(String type, View root) {
    return new Struct(type).with("window", Windows.name(root)).with("focus", root.hasWindowFocus());
  }

  static void record(Struct input) {
    Loop.main.open(Kind.INPUT, NAME, input);
  }

  /** False if the input has to wait. */
  static boolean deliver(Step step, long waited) {
    Struct input = (Struct) step.payload;
    boolean patient = !Session.isStrict() && (waited < PATIENCE_MS || Haste.on);
    Delivery[] delivery = new Delivery[1];
    Loop.main.quietly(() -> delivery[0] = prepare(input, patient));
    if (delivery[0] == null) {
      boolean lost = Haste.on ? Haste.despairs(waited) : !patient;
      if (lost) {
        lose(step, input);
      }
      return lost;
    }
    Strand strand = Loop.main.strand;
    Schedule.begin(strand, Kind.INPUT, NAME, step, input);
    depth++;
    try {
      delivery[0].run();
    } finally {
      depth--;
      Schedule.end(strand);
    }
    return true;
  }

  private static Delivery prepare(Struct input, boolean patient) {
    switch (input.type) {
      case Keys.TYPE:
        return Keys.prepare(input, patient);
      case Calls.TYPE:
        return Calls.prepare(input);
      case Typing.TYPE:
        return Typing.prepare(input);
      default:
        return Touches.prepare(input, patient);
    }
  }

  private static void lose(Step step, Struct input) {
    Object target = input.get("target");
    String what = target == null ? "the window" : Targets.describe((Struct) target) + " in";
    String where = input.type.equals(Typing.TYPE) ? "no text field has the focus" : null;
    Touches.abandonGesture();
    Watchdog.giveUp(
        step, where != null ? where : what + " " + input.text("window") + " is not there");
  }

  /** The input's window. A run of inputs alone acts as a finger would, on whatever is on top. */
  static View window(Struct input, boolean patient) {
    View root = Windows.find(input.text("window"));
    boolean hadFocus = Boolean.TRUE.equals(input.get("focus"));
    if (root != null && hadFocus && !root.hasWindowFocus() && !Session.isStrict()) {
      // A popup that is still fading out keeps its name, and the next one gets a number.
      View next = Windows.find(input.text("window") + " 2");
      root = next != null ? next : root;
    }
    if (root != null || Session.isStrict() || (patient && Session.mode == Mode.GUIDED)) {
      return root;
    }
    if (Session.mode == Mode.GUIDED) {
      // Another build may have renamed the activity.
      boolean activity = input.text("window").contains(".");
      View focused = Windows.focused();
      return activity && focused != null && Windows.name(focused).contains(".") ? focused : null;
    }
    List<View> shown = Windows.shown();
    return patient || shown.isEmpty() ? null : shown.get(shown.size() - 1);
  }
}
