package reprise.simulator.system;

import android.graphics.Rect;
import android.os.Build;
import android.util.MergedConfiguration;
import android.view.DisplayCutout;
import android.view.InsetsState;
import android.view.Surface;
import android.view.SurfaceControl;
import android.view.WindowRelayoutResult;
import android.window.ClientWindowFrames;
import reprise.simulator.link.Members;

/** Tells a window its frame, in the form that each API level expects. There are no system bars. */
final class WindowReports {
  private WindowReports() {}

  /** Fills in the output parameters of {@code addToDisplay} or {@code relayout}. */
  static void fill(Call call, WindowEntry window, Screen screen) {
    boolean relayout = call.name().startsWith("relayout");
    if (Build.VERSION.SDK_INT < 33) {
      call.get(Rect.class, 0).set(relayout ? window.frame : screen.bounds());
      if (relayout) {
        call.get(MergedConfiguration.class, 0).setTo(screen.merged());
        Members.call(
            call.get(Surface.class, 0), "setNativeObjectLocked", window.viewVisible ? 1L : 0L);
      }
      return;
    }
    WindowRelayoutResult result = call.get(WindowRelayoutResult.class, 0);
    if (result != null) {
      describe(result.frames, window, screen);
      result.mergedConfiguration.setTo(screen.merged());
      result.insetsState.set(insets(screen));
    } else if (relayout) {
      describe(call.get(ClientWindowFrames.class, 0), window, screen);
      call.get(MergedConfiguration.class, 0).setTo(screen.merged());
      call.get(InsetsState.class, 0).set(insets(screen));
    } else {
      call.get(InsetsState.class, 0).set(insets(screen));
      // An inverted rectangle means that the window has no parent.
      call.get(Rect.class, 0)
          .set(window.parent == null ? new Rect(0, 0, -1, -1) : window.parent.frame);
    }
    SurfaceControl surface = window.root.getSurfaceControl();
    boolean madeByApp = call.name().equals("relayout2");
    if (relayout && !madeByApp && surface.isValid() != window.viewVisible) {
      Members.call(surface, "assignNativeObject", window.viewVisible ? 1L : 0L, "Simulator");
    }
  }

  /** The arguments of {@code IWindow.resized}. */
  static Object[] resized(WindowEntry window, Screen screen) {
    if (Build.VERSION.SDK_INT < 33) {
      Rect frame = new Rect(window.frame);
      Object cutout = new DisplayCutout.ParcelableWrapper();
      return new Object[] {
        frame,
        new Rect(),
        new Rect(),
        new Rect(),
        new Rect(),
        new Rect(),
        screen.merged(),
        new Rect(frame),
        cutout
      };
    }
    ClientWindowFrames frames = new ClientWindowFrames();
    describe(frames, window, screen);
    if (Build.VERSION.SDK_INT == 35) {
      return new Object[] {frames, screen.merged(), insets(screen)};
    }
    return new Object[] {
      Members.make(WindowRelayoutResult.class, frames, screen.merged(), insets(screen))
    };
  }

  static InsetsState insets(Screen screen) {
    InsetsState state = new InsetsState();
    state.setDisplayFrame(screen.bounds());
    return state;
  }

  private static void describe(ClientWindowFrames frames, WindowEntry window, Screen screen) {
    frames.frame.set(window.frame);
    frames.displayFrame.set(screen.bounds());
    frames.parentFrame.set(window.container(screen.bounds()));
    frames.attachedFrame = window.parent == null ? null : new Rect(window.parent.frame);
  }
}
