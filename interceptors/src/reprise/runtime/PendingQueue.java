package reprise.runtime;

import android.os.Message;
import android.os.MessageQueue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A looper's messages on replay, which wait for their turn rather than their time.
 *
 * <p>A message that comes early goes back into the real queue, due in the far future. So whoever
 * cancels it, the framework included, finds it there, and it stays cancelled. One whose turn comes
 * before its time is taken out of the queue, which is how delays are skipped.
 */
final class PendingQueue {
  /** Beyond any real delay; a held message's time is this plus its place in line. */
  private static final long FAR = 1L << 50;

  private final MessageQueue queue;

  /** Messages that were removed from the queue too late to stop them, when recorded. */
  private final List<Message> spared = new ArrayList<>();

  private long held;

  PendingQueue(MessageQueue queue) {
    this.queue = queue;
  }

  synchronized void hold(Message message) {
    Name name = MessageNames.of(message);
    Message copy = MessageNames.copy(message);
    if (!Hidden.enqueue(queue, copy, FAR + held++)) {
      // The looper has quit, and the queue has recycled the copy.
      spare(message, name);
    }
  }

  /** Takes out the first message of this name, due or not. Null if there is none. */
  synchronized Message take(long name) {
    synchronized (queue) {
      Message first = null;
      for (Message message : Hidden.messages(queue)) {
        if ((first == null || rank(message) < rank(first)) && MessageNames.of(message).id == name) {
          first = message;
        }
      }
      if (first != null) {
        return remove(first);
      }
    }
    for (Message message : spared) {
      if (MessageNames.of(message).id == name) {
        spared.remove(message);
        return message;
      }
    }
    return null;
  }

  /** As {@link Loop#bringForward}. The messages keep their order. */
  synchronized long bringForward(long millis, android.os.Handler spared) {
    long now = android.os.SystemClock.uptimeMillis();
    long gained = 0;
    synchronized (queue) {
      List<Message> messages = Hidden.messages(queue);
      Collections.sort(messages, (a, b) -> Long.compare(a.getWhen(), b.getWhen()));
      for (Message message : messages) {
        long early = message.getWhen() - now;
        boolean isNear = early > 0 && early <= millis && message.getTarget() != spared;
        if (isNear && MessageNames.of(message) != Name.UNORDERED) {
          gained = early;
          Hidden.enqueue(queue, remove(message), now);
        }
      }
    }
    return gained;
  }

  interface Choice {
    boolean accepts(Name name);
  }

  /** Takes out the longest held message that is chosen, or returns null. */
  synchronized Message takeHeld(Choice choice) {
    synchronized (queue) {
      for (Message message : Hidden.messages(queue)) {
        if (message.getWhen() >= FAR && choice.accepts(MessageNames.of(message))) {
          return remove(message);
        }
      }
      return null;
    }
  }

  /** The name of the first held message that is chosen, or null. */
  synchronized Name firstHeld(Choice choice) {
    synchronized (queue) {
      for (Message message : Hidden.messages(queue)) {
        if (message.getWhen() >= FAR && choice.accepts(MessageNames.of(message))) {
          return MessageNames.of(message);
        }
      }
      return null;
    }
  }

  /** The name of any waiting message that is chosen, or null. */
  synchronized Name find(Choice choice) {
    synchronized (queue) {
      for (Message message : Hidden.messages(queue)) {
        Name name = MessageNames.of(message);
        if (choice.accepts(name)) {
          return name;
        }
      }
      return null;
    }
  }

  /**
   * Runs a removal or a quit, but keeps within reach the chosen messages that it removes. The
   * lock-free queue drops messages only some time after a quit, so those are taken out first.
   */
  synchronized void surviving(Runnable removal, boolean quitting, Choice choice) {
    List<Message> before;
    List<Message> copies = new ArrayList<>();
    List<Name> names = new ArrayList<>();
    synchronized (queue) {
      before = Hidden.messages(queue);
      Collections.sort(before, (a, b) -> Long.compare(rank(a), rank(b)));
      for (Message message : before) {
        names.add(MessageNames.of(message));
        copies.add(Message.obtain(message));
      }
      if (quitting) {
        for (int i = 0; i < before.size(); i++) {
          if (choice.accepts(names.get(i))) {
            remove(before.get(i));
          }
        }
      }
      removal.run();
      List<Message> after = Hidden.messages(queue);
      for (int i = 0; i < before.size(); i++) {
        if (!after.contains(before.get(i)) && choice.accepts(names.get(i))) {
          spare(copies.get(i), names.get(i));
        }
      }
    }
  }

  private void spare(Message message, Name name) {
    MessageNames.label(message, message.getTarget(), name);
    spared.add(message);
  }

  /** Held messages were due before any that are not. */
  private static long rank(Message message) {
    long when = message.getWhen();
    return when >= FAR ? when - FAR + Long.MIN_VALUE : when;
  }

  private static Message remove(Message message) {
    Message copy = MessageNames.copy(message);
    Object token = new Object();
    message.obj = token;
    copy.getTarget().removeCallbacksAndMessages(token);
    return copy;
  }
}
