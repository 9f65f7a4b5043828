package reprise.runtime;

import android.os.Handler;
import android.os.Message;
import android.view.View;

/**
 * Records which window gains or loses the focus, and tells it so again in a strict run.
 *
 * <p>The window manager decides at a moment of its own, and may skip a window that has the focus
 * only in passing. So a strict run ignores what it says.
 */
final class WindowFocus {
  /** MSG_WINDOW_FOCUS_CHANGED has this number on every API level. */
  private static final int CHANGED = 6;

  static final Name MESSAGE =
      Name.described("android.view.ViewRootImpl$ViewRootHandler#" + CHANGED);

  private WindowFocus() {}

  /** Null if the message will change nothing. */
  static Struct describe(Message message) {
    for (View root : Hidden.roots()) {
      if (root.getParent() != null && Hidden.handlerOf(root) == message.getTarget()) {
        Boolean focus = Hidden.upcomingFocus(root, message);
        Struct change = new Struct("focus").with("window", Windows.identity(root));
        change.with("focus", focus).with("touchMode", Hidden.upcomingTouchMode(root, message));
        return focus == null ? null : change;
      }
    }
    return null;
  }

  /** The message to dispatch for a recorded change, or null if its window is not there. */
  static Message rebuild(Struct change, Handler idle) {
    if (change == null) {
      return Message.obtain(idle);
    }
    for (View root : Hidden.roots()) {
      if (root.getParent() != null && Windows.identity(root).equals(change.text("window"))) {
        return message(root, (Boolean) change.get("focus"), (Boolean) change.get("touchMode"));
      }
    }
    return null;
  }

  /** The framework acts on a change at once if an input overtakes its message. */
  static void catchUp(View root, Struct input) {
    if (Session.isStrict()) {
      boolean focus = (Boolean) input.get("focus");
      Hidden.setUpcomingFocus(root, null);
      if (root.hasWindowFocus() != focus) {
        Message message = message(root, focus, root.isInTouchMode());
        message.getTarget().dispatchMessage(message);
      }
    }
  }

  private static Message message(View root, boolean focus, boolean touchMode) {
    Hidden.setUpcomingFocus(root, focus);
    Hidden.setUpcomingTouchMode(root, touchMode);
    return Hidden.handlerOf(root).obtainMessage(CHANGED, focus ? 1 : 0, touchMode ? 1 : 0);
  }
}
