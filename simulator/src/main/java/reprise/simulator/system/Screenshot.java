package reprise.simulator.system;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Picture;
import android.graphics.Rect;
import android.graphics.RectF;
import android.view.WindowManager.LayoutParams;
import java.io.ByteArrayOutputStream;
import java.util.List;
import reprise.simulator.natives.Surfaces;

/** Composes the last frame of every visible window. It runs none of the app's code. */
final class Screenshot {
  private Screenshot() {}

  static byte[] png(Rect display, List<WindowEntry> windows) {
    Bitmap pixels = Bitmap.createBitmap(display.width(), display.height(), Bitmap.Config.ARGB_8888);
    Canvas canvas = new Canvas(pixels);
    canvas.drawColor(Color.BLACK);
    for (WindowEntry window : windows) {
      Picture frame = Surfaces.Compositor.shown(window.root.mSurface);
      if (frame != null) {
        if (window.has(LayoutParams.FLAG_DIM_BEHIND)) {
          canvas.drawColor(Color.argb(Math.round(255 * window.attributes.dimAmount), 0, 0, 0));
        }
        int layer =
            canvas.saveLayerAlpha(
                new RectF(window.frame), Math.round(255 * window.attributes.alpha));
        // A window with a shadow draws itself inset within its surface.
        Rect inset = window.attributes.surfaceInsets;
        canvas.translate(window.frame.left - inset.left, window.frame.top - inset.top);
        canvas.drawPicture(frame);
        canvas.restoreToCount(layer);
      }
    }
    ByteArrayOutputStream png = new ByteArrayOutputStream();
    pixels.compress(Bitmap.CompressFormat.PNG, 100, png);
    pixels.recycle();
    return png.toByteArray();
  }
}
