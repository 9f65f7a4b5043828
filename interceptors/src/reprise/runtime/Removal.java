package reprise.runtime;

import android.os.Handler;
import android.os.Message;
import java.util.concurrent.atomic.AtomicLong;

/** What one call takes back from a looper's queue. A part that is null fits any message. */
final class Removal {
  private static final AtomicLong MADE = new AtomicLong();

  private final Handler handler;
  private final Runnable work;
  private final Integer what;
  private final Object token;
  private long number;

  Removal(Handler handler, Runnable work, Integer what, Object token) {
    this.handler = handler;
    this.work = work;
    this.what = what;
    this.token = token;
  }

  /** How many have been made so far, on any looper. */
  static long count() {
    return MADE.get();
  }

  void noteMade() {
    number = MADE.incrementAndGet();
  }

  /** Whether it would have removed this message, had that still been in the queue. */
  boolean covers(Message message, Name name) {
    return name.removalsBefore < number
        && (handler == null || message.getTarget() == handler)
        && (work == null || message.getCallback() == work)
        && (what == null || message.what == what)
        && (token == null || message.obj == token);
  }
}
