package reprise.runtime;

import android.app.Activity;
import android.content.AsyncQueryHandler;
import android.os.Handler;
import android.os.HandlerThread;
import android.os.Looper;
import android.os.Message;
import android.view.View;

/**
 * What the app sends to loopers, and takes back.
 *
 * <p>Each call names its work and is ordered against the others on that looper, so a removal meets
 * the same messages on replay. Delays are left as they are: a replay fetches a message early.
 */
public final class Posts {
  /** A view keeps its posts until it is attached, so nobody can say when they fall due. */
  private static final long UNTIL_ATTACHED = Integer.MAX_VALUE;

  private Posts() {}

  public static boolean post(int site, Handler handler, Runnable work) {
    return posting(site, handler.getLooper(), work, 0, () -> handler.post(work));
  }

  public static boolean postDelayed(int site, Handler handler, Runnable work, long delay) {
    return posting(site, handler.getLooper(), work, delay, () -> handler.postDelayed(work, delay));
  }

  /** The platform's own method is newer than API 21, but an app that calls it has it. */
  public static boolean postDelayed(
      int site, Handler handler, Runnable work, Object token, long delay) {
    return postAtTime(site, handler, work, token, Clocks.nowMillis() + Math.max(0, delay));
  }

  public static boolean postAtTime(int site, Handler handler, Runnable work, long time) {
    return postAtTime(site, handler, work, null, time);
  }

  public static boolean postAtTime(
      int site, Handler handler, Runnable work, Object token, long time) {
    return posting(
        site,
        handler.getLooper(),
        work,
        time - Clocks.nowMillis(),
        () -> handler.postAtTime(work, token, Clocks.toReal(time)));
  }

  public static boolean postAtFrontOfQueue(int site, Handler handler, Runnable work) {
    return posting(
        site, handler.getLooper(), work, Causes.FRONT, () -> handler.postAtFrontOfQueue(work));
  }

  public static boolean post(int site, View view, Runnable work) {
    Causes.delaying(0);
    return posting(site, Looper.getMainLooper(), work, UNTIL_ATTACHED, () -> view.post(work));
  }

  public static boolean postDelayed(int site, View view, Runnable work, long delay) {
    Causes.delaying(delay);
    Schedule.Action<Boolean> post = () -> view.postDelayed(work, delay);
    return posting(site, Looper.getMainLooper(), work, UNTIL_ATTACHED, post);
  }

  /**
   * Which frame first finds the delay over depends on the real clock; a message's turn does not.
   */
  public static void postOnAnimationDelayed(int site, View view, Runnable work, long delay) {
    if (Session.running && delay > 0) {
      postDelayed(site, view, work, delay);
    } else {
      view.postOnAnimationDelayed(work, delay);
    }
  }

  public static void runOnUiThread(int site, Activity activity, Runnable work) {
    if (Looper.myLooper() == Looper.getMainLooper()) {
      activity.runOnUiThread(work);
      return;
    }
    posting(
        site,
        Looper.getMainLooper(),
        work,
        0,
        () -> {
          activity.runOnUiThread(work);
          return true;
        });
  }

  private static boolean posting(
      int site, Looper looper, Runnable work, long delay, Schedule.Action<Boolean> post) {
    return Session.running ? sending(looper, Names.handOver(site, work), delay, post) : post.run();
  }

  public static boolean sendMessage(int site, Handler handler, Message message) {
    return sendMessageDelayed(site, handler, message, 0);
  }

  public static boolean sendMessageDelayed(int site, Handler handler, Message message, long delay) {
    return sending(site, handler, message, delay, () -> handler.sendMessageDelayed(message, delay));
  }

  public static boolean sendMessageAtTime(int site, Handler handler, Message message, long time) {
    Schedule.Action<Boolean> send = () -> handler.sendMessageAtTime(message, Clocks.toReal(time));
    return sending(site, handler, message, time - Clocks.nowMillis(), send);
  }

  public static boolean sendMessageAtFrontOfQueue(int site, Handler handler, Message message) {
    return sending(
        site, handler, message, Causes.FRONT, () -> handler.sendMessageAtFrontOfQueue(message));
  }

  public static boolean sendEmptyMessage(int site, Handler handler, int what) {
    return sendMessage(site, handler, handler.obtainMessage(what));
  }

  public static boolean sendEmptyMessageDelayed(int site, Handler handler, int what, long delay) {
    return sendMessageDelayed(site, handler, handler.obtainMessage(what), delay);
  }

  public static boolean sendEmptyMessageAtTime(int site, Handler handler, int what, long time) {
    return sendMessageAtTime(site, handler, handler.obtainMessage(what), time);
  }

  public static void sendToTarget(int site, Message message) {
    sendMessage(site, message.getTarget(), message);
  }

  private static boolean sending(
      int site, Handler handler, Message message, long delay, Schedule.Action<Boolean> send) {
    if (message.getCallback() != null || !Session.running) {
      return posting(site, handler.getLooper(), message.getCallback(), delay, send);
    }
    Name name = Names.next(site, Name.of(handler.getClass()) + "#" + message.what);
    name.cause = name.creator;
    MessageNames.label(message, handler, name);
    return sending(handler.getLooper(), name, delay, send);
  }

  private static boolean sending(
      Looper looper, Name name, long delay, Schedule.Action<Boolean> send) {
    Loop loop = Loop.adopt(looper);
    Causes.posting(name, loop, delay);
    name.due = Clocks.nowMillis() + Math.min(Math.max(0, delay), UNTIL_ATTACHED);
    boolean sent =
        ordered(
            looper,
            () -> {
              name.removalsBefore = Removal.count();
              return send.run();
            });
    loop.noteSent();
    return sent;
  }

  private static boolean ordered(Looper looper, Schedule.Action<Boolean> call) {
    Hooks.accessing(looper);
    try {
      return call.run();
    } finally {
      Hooks.accessed();
    }
  }

  public static void removeCallbacks(Handler handler, Runnable work) {
    Removal removal = work == null ? null : new Removal(handler, work, null, null);
    removing(handler.getLooper(), removal, () -> handler.removeCallbacks(work));
  }

  public static void removeCallbacks(Handler handler, Runnable work, Object token) {
    Removal removal = work == null ? null : new Removal(handler, work, null, token);
    removing(handler.getLooper(), removal, () -> handler.removeCallbacks(work, token));
  }

  public static void removeMessages(Handler handler, int what) {
    Removal removal = new Removal(handler, null, what, null);
    removing(handler.getLooper(), removal, () -> handler.removeMessages(what));
  }

  public static void removeMessages(Handler handler, int what, Object token) {
    Removal removal = new Removal(handler, null, what, token);
    removing(handler.getLooper(), removal, () -> handler.removeMessages(what, token));
  }

  public static void removeCallbacksAndMessages(Handler handler, Object token) {
    Removal removal = new Removal(handler, null, null, token);
    removing(handler.getLooper(), removal, () -> handler.removeCallbacksAndMessages(token));
  }

  public static boolean removeCallbacks(View view, Runnable work) {
    Removal removal = work == null ? null : new Removal(null, work, null, null);
    removing(Looper.getMainLooper(), removal, () -> view.removeCallbacks(work));
    return true;
  }

  /**
   * A removal from another thread races with the looper itself: a message that the looper has just
   * taken runs all the same. So a replay keeps what the plan says will run.
   */
  private static void removing(Looper looper, Removal removal, Runnable remove) {
    ordered(
        looper,
        () -> {
          if (Session.running && Looper.myLooper() != looper) {
            Loop.adopt(looper).spare(remove, removal, false);
          } else {
            remove.run();
          }
          return true;
        });
  }

  /** The framework makes the worker's looper, on which a cancel races with what it cancels. */
  public static void queries(int site, Object queries) {
    if (Session.running) {
      Loop.adopt(Hidden.workerOf((AsyncQueryHandler) queries).getLooper());
    }
  }

  public static void cancelOperation(AsyncQueryHandler queries, int token) {
    if (Session.running) {
      removeMessages(Hidden.workerOf(queries), token);
    } else {
      queries.cancelOperation(token);
    }
  }

  public static Looper getLooper(HandlerThread thread) {
    Looper looper = thread.getLooper();
    if (Session.running && looper != null) {
      Loop.adopt(looper);
    }
    return looper;
  }

  public static void loop() {
    if (Session.running && Looper.myLooper() != null) {
      Loop loop = Loop.adopt(Looper.myLooper());
      if (Strand.current().loop == loop) {
        loop.enter();
        return;
      }
    }
    Looper.loop();
  }

  public static void quit(Looper looper) {
    quitting(looper, looper::quit);
  }

  public static void quitSafely(Looper looper) {
    quitting(looper, looper::quitSafely);
  }

  public static boolean quit(HandlerThread thread) {
    return quitting(thread.getLooper(), thread::quit);
  }

  public static boolean quitSafely(HandlerThread thread) {
    return quitting(thread.getLooper(), thread::quitSafely);
  }

  private static boolean quitting(Looper looper, Runnable quit) {
    if (looper == null || !Session.running) {
      quit.run();
      return looper != null;
    }
    Loop loop = Loop.adopt(looper);
    return ordered(
        looper,
        () -> {
          loop.spare(quit, null, true);
          return true;
        });
  }
}
