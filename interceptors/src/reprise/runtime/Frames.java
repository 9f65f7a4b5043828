package reprise.runtime;

import android.os.Message;
import android.view.Choreographer;

/**
 * Makes a task of each frame, and gives animation the recorded time.
 *
 * <p>Scrollers, animators and view animations all read the frame's time or the animation clock.
 * Both are set from each task's recorded time, so a fling stops at the same pixel on replay, in the
 * framework's lists as in the app's. A strict run does not wait for vsync: it runs each frame at
 * its turn.
 */
final class Frames {
  private final Loop loop;
  private final Runnable first = this::begin;
  private Choreographer choreographer;
  private Step step;
  private Task task;
  private long realTime;
  private long animationMillis = Long.MIN_VALUE;
  private boolean locked;

  Frames(Loop loop) {
    this.loop = loop;
  }

  void live(Message vsync) {
    run(null, () -> vsync.getTarget().dispatchMessage(vsync));
  }

  /** Draws a frame without waiting for vsync. */
  void now() {
    run(null, () -> Hidden.runFrameNow(choreographer));
  }

  /** False if the choreographer declined to run a frame just now. */
  boolean replay(Step planned) {
    run(planned, () -> Hidden.runFrameNow(choreographer));
    return planned.done;
  }

  private void run(Step planned, Runnable frame) {
    choreographer = Choreographer.getInstance();
    step = planned;
    Hidden.postFirstInFrame(choreographer, first);
    try {
      frame.run();
    } finally {
      if (task == null) {
        Hidden.removeFirstInFrame(choreographer, first);
      } else {
        task = null;
        if (Clocks.areOwn()) {
          Hidden.setFrameTime(choreographer, realTime);
        }
        Schedule.end(loop.strand);
      }
      loop.closeOpen();
    }
  }

  /** Runs after the frame has delivered batched moves, which are tasks of their own. */
  private void begin() {
    loop.closeOpen();
    realTime = Hidden.frameTime(choreographer);
    long time = Clocks.areOwn() ? Clocks.timeOf(step) : realTime;
    Hidden.setFrameTime(choreographer, time);
    task = Schedule.begin(loop.strand, Kind.FRAME, MessageNames.FRAME, step, null, time);
  }

  /** Holds the clock still for one task. As on stock Android, it never goes back. */
  void setAnimationClock(long nanos) {
    if (Session.takesInput() || Clocks.areOwn()) {
      animationMillis = Math.max(animationMillis, nanos / 1_000_000);
      Hidden.setAnimationClock(true, animationMillis);
      locked = true;
    }
  }

  /** Only once the run is over: between tasks the clock may stay as it is. */
  void releaseAnimationClock() {
    if (locked && !Session.running) {
      locked = false;
      Hidden.setAnimationClock(false, 0);
    }
  }
}
