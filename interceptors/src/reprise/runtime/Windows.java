package reprise.runtime;

import android.app.Activity;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.Window;
import android.view.WindowManager;
import android.widget.PopupWindow;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds and names the app's windows, and listens to the input that reaches them.
 *
 * <p>Input only arrives while the main loop waits in its queue, so looking before each wait is
 * enough: it catches new windows, and callbacks that a library has wrapped since.
 */
final class Windows {
  static final Runnable WATCH = Windows::watch;

  private Windows() {}

  /** The roots that belong to the main thread and are on screen, lowest first. Not toasts. */
  static List<View> shown() {
    List<View> shown = new ArrayList<>();
    for (View root : Hidden.roots()) {
      if (root.getParent() != null && root.getVisibility() == View.VISIBLE && !isToast(root)) {
        shown.add(placeOf(root, shown), root);
      }
    }
    return shown;
  }

  /** A dialog that an activity opens as it starts is added first, yet lies above the activity. */
  private static int placeOf(View root, List<View> older) {
    int place = 0;
    while (place < older.size()
        && !(params(root).type == WindowManager.LayoutParams.TYPE_BASE_APPLICATION
            && params(older.get(place)).token == params(root).token)) {
      place++;
    }
    return place;
  }

  /** The system takes a toast away by its own clock. */
  @SuppressWarnings("deprecation")
  private static boolean isToast(View root) {
    return params(root).type == WindowManager.LayoutParams.TYPE_TOAST;
  }

  static WindowManager.LayoutParams params(View root) {
    return (WindowManager.LayoutParams) root.getLayoutParams();
  }

  /** Such as {@code com.example.Notes}, {@code dialog} or, for a second one, {@code popup 2}. */
  static String name(View root) {
    String label = label(root);
    int number = 1;
    for (View other : Hidden.roots()) {
      if (other == root) {
        break;
      }
      boolean shown = other.getParent() != null && other.getVisibility() == View.VISIBLE;
      number += shown && label(other).equals(label) ? 1 : 0;
    }
    return number == 1 ? label : label + " " + number;
  }

  /** As {@link #name}, but for hidden windows too. Unlike a count, it ignores passing windows. */
  static String identity(View root) {
    int number = 1;
    for (View other : Hidden.roots()) {
      if (other == root) {
        break;
      }
      boolean alike = params(other).type == params(root).type && label(other).equals(label(root));
      number += alike && other.getParent() != null ? 1 : 0;
    }
    return label(root) + " " + params(root).type + " " + number;
  }

  static View find(String name) {
    for (View root : Hidden.roots()) {
      if (root.getParent() != null && root.getVisibility() == View.VISIBLE) {
        if (name(root).equals(name)) {
          return root;
        }
      }
    }
    return null;
  }

  private static String label(View root) {
    Window window = Hidden.windowOf(root);
    if (window == null) {
      return isToast(root) ? "toast" : "popup";
    }
    if (window.peekDecorView() != root) {
      return "menu";
    }
    boolean own = params(root).type == WindowManager.LayoutParams.TYPE_BASE_APPLICATION;
    return own && window.getContext() instanceof Activity
        ? window.getContext().getClass().getName()
        : "dialog";
  }

  static View focused() {
    for (View root : shown()) {
      if (root.hasWindowFocus()) {
        return root;
      }
    }
    return null;
  }

  private static void watch() {
    for (View root : Hidden.roots()) {
      if (root.getParent() == null) {
        continue;
      }
      Object fallback = Hidden.fallbackHandler(root);
      if (!isOurs(fallback)) {
        Hidden.setFallbackHandler(root, proxy(Hidden.fallbackHandlerType(), root, fallback));
        Hidden.setKeyDispatchState(root, new Tracking(root));
      }
      Window window = Hidden.windowOf(root);
      PopupWindow popup = Hidden.popupOf(root);
      if (Panels.isPanel(root, window)) {
        Panels.watch((android.widget.FrameLayout) root);
      } else if (window != null && window.getCallback() != null && !isOurs(window.getCallback())) {
        window.setCallback(proxy(Window.Callback.class, root, window.getCallback()));
      } else if (popup != null) {
        View.OnTouchListener interceptor = Hidden.touchInterceptor(popup);
        if (!(interceptor instanceof PopupTouches)) {
          popup.setTouchInterceptor(new PopupTouches(interceptor));
        }
      }
    }
  }

  private static boolean isOurs(Object listener) {
    return Proxy.isProxyClass(listener.getClass())
        && Proxy.getInvocationHandler(listener) instanceof Listening;
  }

  /** A proxy, because these interfaces gain methods with each API level. */
  private static <T> T proxy(Class<T> type, View root, Object inner) {
    Class<?>[] types = {type};
    return type.cast(
        Proxy.newProxyInstance(Windows.class.getClassLoader(), types, new Listening(root, inner)));
  }

  private static final class Listening implements InvocationHandler {
    private final View root;
    private final Object inner;

    Listening(View root, Object inner) {
      this.root = root;
      this.inner = inner;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) {
      switch (method.getName()) {
        case "dispatchTouchEvent":
        case "dispatchGenericMotionEvent":
          return Touches.capture(
              root, (MotionEvent) args[0], () -> (Boolean) Hidden.call(method, inner, args));
        case "preDispatchKeyEvent":
          Keys.capture(root, (KeyEvent) args[0], false);
          break;
        default:
          break;
      }
      return Hidden.call(method, inner, args);
    }
  }

  /** A popup has no window callback, but offers each touch to its interceptor first. */
  private static final class PopupTouches implements View.OnTouchListener {
    private final View.OnTouchListener inner;

    PopupTouches(View.OnTouchListener inner) {
      this.inner = inner;
    }

    @Override
    public boolean onTouch(View root, MotionEvent event) {
      if (!Inputs.isLive()) {
        return inner != null && inner.onTouch(root, event);
      }
      // Dispatching again from here lets the capture enclose all of the popup's handling.
      Touches.capture(root, event, () -> root.dispatchTouchEvent(event));
      return true;
    }
  }

  /** A view that takes Back ahead of the keyboard, to close its drop-down, tracks it here. */
  private static final class Tracking extends KeyEvent.DispatcherState {
    private final View root;

    Tracking(View root) {
      this.root = root;
    }

    @Override
    public void startTracking(KeyEvent event, Object target) {
      Keys.capture(root, event, true);
      super.startTracking(event, target);
    }

    @Override
    public void handleUpEvent(KeyEvent event) {
      Keys.capture(root, event, true);
      super.handleUpEvent(event);
    }
  }
}
