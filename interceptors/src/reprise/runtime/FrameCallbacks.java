package reprise.runtime;

import android.os.Handler;
import android.os.Looper;
import android.view.Choreographer;
import android.view.Choreographer.FrameCallback;
import java.util.ArrayList;
import java.util.List;

/** Hands the app's frame callbacks the frame's recorded time in place of the real one. */
public final class FrameCallbacks {
  private static final List<Posted> POSTED = new ArrayList<>();

  private FrameCallbacks() {}

  private static final class Posted implements FrameCallback, Runnable {
    final Choreographer choreographer;
    final FrameCallback callback;
    Handler delaying;

    /** Where in the log another thread posted this. Guarded by the log. */
    long markedAt;

    Posted(Choreographer choreographer, FrameCallback callback) {
      this.choreographer = choreographer;
      this.callback = callback;
    }

    @Override
    public void run() {
      choreographer.postFrameCallback(this);
    }

    /** From another thread. The mark comes second, so no frame that starts later can miss this. */
    void postInTurn(Task poster, long delay) {
      Step step = Schedule.arrive(Strand.current(), poster, Tag.MARK);
      markedAt = Long.MAX_VALUE;
      choreographer.postFrameCallbackDelayed(this, delay);
      synchronized (Log.class) {
        markedAt = Log.point(Tag.MARK, poster);
      }
      Turnstile.pass(step);
    }

    /** Whether a frame that has already started still finds a callback is down to chance. */
    private boolean isTooLateFor(Task frame) {
      synchronized (Log.class) {
        return Session.running && frame != null && markedAt > frame.startedAt;
      }
    }

    @Override
    public void doFrame(long realNanos) {
      if (isTooLateFor(Strand.current().task)) {
        run();
        return;
      }
      synchronized (POSTED) {
        POSTED.remove(this);
      }
      Task task = Strand.observed();
      callback.doFrame(task != null && task.kind == Kind.FRAME ? task.time : realNanos);
    }
  }

  public static void postFrameCallback(int site, Choreographer choreographer, FrameCallback work) {
    postFrameCallbackDelayed(site, choreographer, work, 0);
  }

  /** A delay becomes a message, whose turn does not depend on the real clock. */
  public static void postFrameCallbackDelayed(
      int site, Choreographer choreographer, FrameCallback work, long delay) {
    if (!Session.running || work == null) {
      choreographer.postFrameCallbackDelayed(work, delay);
      return;
    }
    Posted posted = new Posted(choreographer, work);
    synchronized (POSTED) {
      POSTED.add(posted);
    }
    Task poster = Strand.current().loop == Loop.main ? null : Strand.scheduled();
    if (delay > 0 && Looper.myLooper() != null) {
      posted.delaying = new Handler(Looper.myLooper());
      Posts.postDelayed(site, posted.delaying, posted, delay);
    } else if (poster != null) {
      posted.postInTurn(poster, delay);
    } else {
      choreographer.postFrameCallbackDelayed(posted, delay);
    }
  }

  public static void removeFrameCallback(Choreographer choreographer, FrameCallback work) {
    choreographer.removeFrameCallback(work);
    synchronized (POSTED) {
      for (int i = POSTED.size() - 1; i >= 0; i--) {
        Posted posted = POSTED.get(i);
        if (posted.callback == work && posted.choreographer == choreographer) {
          POSTED.remove(i);
          choreographer.removeFrameCallback(posted);
          if (posted.delaying != null) {
            posted.delaying.removeCallbacks(posted);
          }
        }
      }
    }
  }
}
