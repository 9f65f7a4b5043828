package reprise.runtime;

import android.graphics.Interpolator;
import android.view.animation.AnimationUtils;

/**
 * Fades a scroll bar by the animation clock. The framework's own fade reads the real clock, and
 * would redraw a view for a different number of frames on each replay.
 */
final class ScrollBarFade extends Interpolator {
  /** The message with which a fade begins. */
  static final Name MESSAGE = Name.described("android.view.View$ScrollabilityCache");

  private ScrollBarFade() {
    super(1, 2);
  }

  static void install(Runnable cache) {
    if (!(Hidden.scrollBarFade(cache) instanceof ScrollBarFade)) {
      Hidden.setScrollBarFade(cache, new ScrollBarFade());
    }
  }

  @Override
  public Result timeToValues(float[] values) {
    return timeToValues((int) AnimationUtils.currentAnimationTimeMillis(), values);
  }
}
