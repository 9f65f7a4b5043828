package reprise.simulator.system;

import android.graphics.Rect;
import android.os.Build;
import android.os.IBinder;
import android.view.IWindow;
import android.view.InsetsState;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.view.WindowManagerGlobal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import reprise.simulator.link.Members;
import reprise.simulator.natives.Surfaces;

/** The window service: which windows exist, where they are, in what order, and which has focus. */
final class Windows {
  private final List<WindowEntry> windows = new ArrayList<>();
  private final Set<ActivityEntry> shown = new HashSet<>();
  private final Tasks tasks;
  private final Screen screen;
  private final Client client;
  private ActivityEntry front;
  private WindowEntry focused;
  private boolean touchMode = true;
  private Runnable onFocus = () -> {};

  Windows(Tasks tasks, Screen screen, Client client) {
    this.tasks = tasks;
    this.screen = screen;
    this.client = client;
  }

  WindowEntry focused() {
    return focused;
  }

  ActivityEntry front() {
    return front;
  }

  void whenFocused(Runnable work) {
    onFocus = work;
  }

  /** Names the activity whose windows get input; null for the home screen. */
  void front(ActivityEntry activity) {
    front = activity;
    refocus();
  }

  /** Shows or hides all of an activity's windows. */
  void show(ActivityEntry activity, boolean show) {
    if (show ? shown.add(activity) : shown.remove(activity)) {
      for (WindowEntry window : windows) {
        if (window.activity == activity) {
          client.send(() -> Members.call(window.client, "dispatchAppVisibility", show));
        }
      }
      refocus();
    }
  }

  void removeAll(ActivityEntry activity) {
    windows.removeIf(window -> window.activity == activity);
    refocus();
  }

  void processDied() {
    windows.clear();
    shown.clear();
    focused = null;
    front = null;
    touchMode = true;
  }

  void displayChanged() {
    for (WindowEntry window : windows) {
      window.layOut(screen.bounds());
      reportFrame(window);
    }
  }

  /** The windows on the screen, bottom first. */
  List<WindowEntry> visible() {
    List<ActivityEntry> topFirst = tasks.all();
    List<WindowEntry> ordered = new ArrayList<>();
    windows.stream()
        .filter(
            window ->
                window.parent == null
                    && (window.activity == null || shown.contains(window.activity)))
        .sorted(
            Comparator.comparingInt((WindowEntry window) -> -topFirst.indexOf(window.activity))
                .thenComparing(
                    window -> window.attributes.type != LayoutParams.TYPE_BASE_APPLICATION))
        .forEach(window -> addWithChildren(window, ordered));
    return ordered;
  }

  private void addWithChildren(WindowEntry window, List<WindowEntry> into) {
    if (window.viewVisible) {
      into.add(window);
      windows.stream()
          .filter(child -> child.parent == window)
          .forEach(child -> addWithChildren(child, into));
    }
  }

  public Object openSession(Call call) {
    return Endpoint.of(call.type().returnType(), this);
  }

  public int addToDisplay(IWindow token, LayoutParams attributes, Call call) {
    if (find(token.asBinder()) != null) {
      return WindowManagerGlobal.ADD_DUPLICATE_ADD;
    }
    WindowEntry window = new WindowEntry(token, attributes);
    if (attributes.type <= LayoutParams.LAST_APPLICATION_WINDOW) {
      window.activity = tasks.find(attributes.token);
      if (window.activity == null) {
        return WindowManagerGlobal.ADD_BAD_APP_TOKEN;
      }
    } else if (attributes.type <= LayoutParams.LAST_SUB_WINDOW) {
      window.parent = find(attributes.token);
      if (window.parent == null) {
        return WindowManagerGlobal.ADD_BAD_SUBWINDOW_TOKEN;
      }
      window.activity = window.parent.activity;
    }
    windows.add(window);
    WindowReports.fill(call, window, screen);
    boolean visible = window.activity == null || shown.contains(window.activity);
    return (touchMode ? WindowManagerGlobal.ADD_FLAG_IN_TOUCH_MODE : 0)
        | (visible ? WindowManagerGlobal.ADD_FLAG_APP_VISIBLE : 0);
  }

  public int relayout(IWindow token, LayoutParams attributes, Call call) {
    WindowEntry window = find(token.asBinder());
    if (window == null) {
      return 0;
    }
    boolean wasVisible = window.viewVisible;
    update(window, attributes, call);
    WindowReports.fill(call, window, screen);
    boolean first = window.viewVisible && !wasVisible;
    if (Build.VERSION.SDK_INT < 33) {
      // RELAYOUT_RES_IN_TOUCH_MODE, then FIRST_TIME and SURFACE_CHANGED, which later moved down a
      // bit.
      return (touchMode ? 1 : 0) | (first ? 2 | 4 : 0);
    }
    return first
        ? WindowManagerGlobal.RELAYOUT_RES_FIRST_TIME
            | WindowManagerGlobal.RELAYOUT_RES_SURFACE_CHANGED
        : 0;
  }

  public int relayoutLegacy(IWindow token, LayoutParams attributes, Call call) {
    return relayout(token, attributes, call);
  }

  public int relayout2(IWindow token, LayoutParams attributes, Call call) {
    return relayout(token, attributes, call);
  }

  public void relayoutAsync2(IWindow token, LayoutParams attributes, Call call) {
    relayoutAsync(token, attributes, call);
  }

  public void relayoutAsync(IWindow token, LayoutParams attributes, Call call) {
    WindowEntry window = find(token.asBinder());
    if (window != null) {
      update(window, attributes, call);
    }
  }

  public void remove(IBinder binder, IWindow token) {
    WindowEntry window = find(binder != null ? binder : token.asBinder());
    windows.remove(window);
    refocus();
  }

  public void getDisplayFrame(Rect frame) {
    frame.set(screen.bounds());
  }

  public boolean getWindowInsets(InsetsState state) {
    state.set(WindowReports.insets(screen));
    return false;
  }

  public boolean isInTouchMode() {
    return touchMode;
  }

  public boolean getInTouchMode() {
    return touchMode;
  }

  public void setInTouchMode(boolean on) {
    if (touchMode != on && Build.VERSION.SDK_INT >= 33) {
      windows.forEach(window -> window.receive("onTouchModeChanged", on));
    }
    touchMode = on;
  }

  public float getCurrentAnimatorScale() {
    return 1;
  }

  public float getAnimationScale() {
    return 1;
  }

  private void update(WindowEntry window, LayoutParams attributes, Call call) {
    if (attributes != null) {
      window.attributes.copyFrom(attributes);
    }
    int first = Build.VERSION.SDK_INT < 33 ? 1 : 0; // Older levels start with a sequence number.
    window.requestedWidth = call.get(int.class, first);
    window.requestedHeight = call.get(int.class, first + 1);
    window.viewVisible = call.get(int.class, first + 2) == View.VISIBLE;
    Rect before = new Rect(window.frame);
    window.layOut(screen.bounds());
    Surfaces.Compositor.resize(window.root.mSurface, window.frame.width(), window.frame.height());
    for (WindowEntry child : windows) {
      if (child.parent == window && child.viewVisible && !before.equals(window.frame)) {
        child.layOut(screen.bounds());
        reportFrame(child);
      }
    }
    refocus();
  }

  private void reportFrame(WindowEntry window) {
    Object[] arguments = WindowReports.resized(window, screen);
    client.send(() -> Members.call(window.client, "resized", arguments));
  }

  private void refocus() {
    WindowEntry next = null;
    for (WindowEntry window : visible()) {
      if (!window.has(LayoutParams.FLAG_NOT_FOCUSABLE)
          && (window.activity == null || window.activity == front)) {
        next = window;
      }
    }
    if (next != focused) {
      reportFocus(focused, false);
      focused = next;
      reportFocus(focused, true);
      onFocus.run();
    }
  }

  private void reportFocus(WindowEntry window, boolean has) {
    if (window == null || !windows.contains(window)) {
      return;
    }
    if (Build.VERSION.SDK_INT >= 30) {
      window.receive("onFocusEvent", has);
    } else {
      boolean mode = touchMode;
      client.send(() -> Members.call(window.client, "windowFocusChanged", has, mode));
    }
  }

  private WindowEntry find(IBinder token) {
    return windows.stream()
        .filter(window -> window.client.asBinder() == token)
        .findFirst()
        .orElse(null);
  }
}
