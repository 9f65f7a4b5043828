package reprise.simulator.system;

import android.graphics.Rect;
import android.os.Looper;
import android.view.Gravity;
import android.view.IWindow;
import android.view.ViewRootImpl;
import android.view.WindowManager.LayoutParams;
import java.lang.ref.WeakReference;
import reprise.simulator.link.Members;
import reprise.simulator.natives.Poll;

/** One of the app's windows, as the system knows it. */
final class WindowEntry {
  final IWindow client;
  final ViewRootImpl root;
  final LayoutParams attributes = new LayoutParams();
  final Rect frame = new Rect();
  WindowEntry parent;
  ActivityEntry activity;
  int requestedWidth;
  int requestedHeight;
  boolean viewVisible;

  private final Poll poll = Poll.of(Looper.myQueue());

  /** Call on the thread that adds the window, which is the one that will get its input. */
  WindowEntry(IWindow client, LayoutParams attributes) {
    this.client = client;
    this.attributes.copyFrom(attributes);
    root = Members.<WeakReference<ViewRootImpl>>get(client, "mViewAncestor").get();
  }

  boolean has(int flag) {
    return (attributes.flags & flag) != 0;
  }

  /** Calls a method of the window's input receiver from within its looper's poll. */
  void receive(String method, Object... arguments) {
    poll.post(
        () -> {
          Object receiver = Members.get(root, "mInputEventReceiver");
          if (receiver != null) {
            Members.call(receiver, method, arguments);
          }
        });
  }

  /** The frame that the window is laid out within. */
  Rect container(Rect display) {
    return parent == null || has(LayoutParams.FLAG_LAYOUT_IN_SCREEN) ? display : parent.frame;
  }

  /** Places the window by its size, gravity and offsets. */
  void layOut(Rect display) {
    Rect container = container(display);
    int width = attributes.width == LayoutParams.MATCH_PARENT ? container.width() : requestedWidth;
    int height =
        attributes.height == LayoutParams.MATCH_PARENT ? container.height() : requestedHeight;
    boolean limited = !has(LayoutParams.FLAG_LAYOUT_NO_LIMITS);
    if (limited && parent == null) {
      width = Math.min(width, container.width());
      height = Math.min(height, container.height());
    }
    int x = (int) (attributes.x + attributes.horizontalMargin * container.width());
    int y = (int) (attributes.y + attributes.verticalMargin * container.height());
    Gravity.apply(attributes.gravity, width, height, container, x, y, frame);
    if (limited) {
      Gravity.applyDisplay(attributes.gravity, display, frame);
    }
  }
}
