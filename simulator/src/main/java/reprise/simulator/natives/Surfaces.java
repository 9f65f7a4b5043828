package reprise.simulator.natives;

import android.graphics.Canvas;
import android.graphics.Picture;
import android.graphics.Rect;
import android.graphics.SurfaceTexture;
import android.view.Surface;
import android.view.TextureView;
import java.util.Map;
import java.util.WeakHashMap;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * Surfaces that record drawing instead of rasterising it.
 *
 * <p>Views really draw on every frame, into a {@link Picture}. Pixels are made only when a
 * screenshot plays the last one back, which runs none of the app's code.
 */
@Replaces("android.view.Surface")
public final class Surfaces {
  private static final class Content {
    int width = 4096;
    int height = 4096;
    Picture drawing;
    volatile Picture shown;
  }

  /** Private flags of a view. */
  private static final int DIRTY = 0x600000;

  private static final int DRAWN = 0x20;

  private static final Map<Surface, Content> CONTENT = new WeakHashMap<>();

  private Surfaces() {}

  /** Access for the window system, kept apart from the replacements. */
  public static final class Compositor {
    private Compositor() {}

    /** Sets the size of the canvases that the surface hands out. */
    public static void resize(Surface surface, int width, int height) {
      Content content = of(surface);
      content.width = Math.max(1, width);
      content.height = Math.max(1, height);
    }

    /** The last frame posted to the surface, or null. */
    public static Picture shown(Surface surface) {
      return of(surface).shown;
    }
  }

  public static boolean nativeIsValid() {
    return true;
  }

  public static Canvas lockCanvas(Surface surface, Rect dirty) {
    Content content = of(surface);
    if (dirty != null) {
      dirty.set(0, 0, content.width, content.height);
    }
    content.drawing = new Picture();
    return content.drawing.beginRecording(content.width, content.height);
  }

  public static Canvas lockHardwareCanvas(Surface surface) {
    return lockCanvas(surface, null);
  }

  public static void unlockCanvasAndPost(Surface surface) {
    Content content = of(surface);
    content.drawing.endRecording();
    content.shown = content.drawing;
  }

  @Replaces("android.graphics.BLASTBufferQueue")
  public static Surface nativeGetSurface() {
    return Members.make(Surface.class, 1L);
  }

  /** There is no GPU, so every window takes the software path. */
  @Replaces("android.view.ViewRootImpl")
  public static void enableHardwareAcceleration() {}

  /** A texture view shows nothing, but as on a phone its first drawing makes its texture. */
  @Replaces("android.view.TextureView")
  public static void draw(TextureView view) {
    Members.set(
        view, "mPrivateFlags", Members.<Integer>get(view, "mPrivateFlags") & ~DIRTY | DRAWN);
    if (view.getSurfaceTexture() == null) {
      SurfaceTexture texture = new SurfaceTexture(false);
      Members.set(view, "mSurface", texture);
      TextureView.SurfaceTextureListener listener = view.getSurfaceTextureListener();
      if (listener != null) {
        listener.onSurfaceTextureAvailable(texture, view.getWidth(), view.getHeight());
      }
    }
  }

  /** The loupe over a text cursor needs the GPU, and is no part of the app's own windows. */
  @Replaces("android.widget.Magnifier")
  public static void show() {}

  @Replaces("android.graphics.HardwareRenderer$ProcessInitializer")
  public static void initUsingContext() {}

  @Replaces("android.app.ActivityThread")
  public static void setupGraphicsSupport() {}

  private static synchronized Content of(Surface surface) {
    return CONTENT.computeIfAbsent(surface, key -> new Content());
  }

  @Replaces("android.os.GraphicsEnvironment")
  public static void earlyInitEGL() {}
}
