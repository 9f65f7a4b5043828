package reprise.runtime;

import android.content.Context;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.view.Window;
import android.widget.FrameLayout;

/**
 * Captures touches in windows that have no callback to tell of them: an options menu's panel, and
 * roots that the app adds itself, such as Compose's popups.
 *
 * <p>The touch is noticed at the first view on its way that can be listened to, and replayed from
 * the root.
 */
public final class Panels {
  private static long lastTime;
  private static int lastAction = -1;

  private Panels() {}

  /** The framework's menu panel, or the support library's copy of it. */
  static boolean isPanel(View root, Window window) {
    return window != null
        ? window.peekDecorView() != root
        : root instanceof FrameLayout && root.getClass().getName().endsWith("MenuDecorView");
  }

  /** Puts a listening frame around the menu. Touches beside it reach the root's listener. */
  static void watch(FrameLayout root) {
    View menu = root.getChildAt(0);
    if (menu == null || menu instanceof Listening) {
      return;
    }
    boolean focused = menu.hasFocus();
    ViewGroup.LayoutParams params = menu.getLayoutParams();
    Listening frame = new Listening(root.getContext());
    root.removeView(menu);
    frame.addView(menu, new FrameLayout.LayoutParams(params));
    root.addView(frame, 0, params);
    root.setOnTouchListener(Panels::isIgnored);
    if (focused) {
      menu.requestFocus();
    }
  }

  /** Around the touch handling of the app's own views. */
  public static int touching(int site, Object view, MotionEvent event) {
    return view instanceof View && event != null && isIgnored((View) view, event)
        ? Jobs.SKIP
        : Jobs.INLINE;
  }

  /** Around the app's touch listeners. */
  public static int listening(int site, Object listener, View view, MotionEvent event) {
    return touching(site, view, event);
  }

  /** Records a touch that nothing has captured yet. True for a real finger during a replay. */
  private static boolean isIgnored(View view, MotionEvent event) {
    if (!Inputs.isLive() || !Session.takesInput()) {
      return Inputs.isLive();
    }
    if (event.getEventTime() != lastTime || event.getAction() != lastAction) {
      lastTime = event.getEventTime();
      lastAction = event.getAction();
      View root = view.getRootView();
      int[] origin = new int[2];
      root.getLocationOnScreen(origin);
      MotionEvent inRoot = MotionEvent.obtain(event);
      inRoot.setLocation(event.getRawX() - origin[0], event.getRawY() - origin[1]);
      Touches.record(root, inRoot);
      inRoot.recycle();
    }
    return false;
  }

  private static final class Listening extends FrameLayout {
    Listening(Context context) {
      super(context);
    }

    @Override
    public boolean dispatchTouchEvent(MotionEvent event) {
      return isIgnored(this, event) || super.dispatchTouchEvent(event);
    }
  }
}
