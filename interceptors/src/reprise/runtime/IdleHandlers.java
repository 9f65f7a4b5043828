package reprise.runtime;

import android.os.MessageQueue.IdleHandler;
import java.util.ArrayList;

/**
 * Stands in for a queue's list of idle handlers, to make a task of each call.
 *
 * <p>A replay's queue is idle at other moments than the recording's was, and the framework stops
 * the previous activity from an idle handler. So a strict run hides them all from the queue, and
 * calls each at its turn. The queue uses only the methods overridden here.
 */
@SuppressWarnings("serial")
final class IdleHandlers extends ArrayList<Object> {
  private static final Name IDLER = Name.described("idle android.app.ActivityThread$Idler");

  private final Loop loop;

  IdleHandlers(Loop loop) {
    this.loop = loop;
  }

  @Override
  public synchronized boolean add(Object handler) {
    return super.add(handler);
  }

  @Override
  public synchronized boolean remove(Object handler) {
    return super.remove(handler instanceof Call ? ((Call) handler).handler : handler);
  }

  @Override
  public synchronized int size() {
    return Session.isStrict() ? 0 : super.size();
  }

  @Override
  public synchronized <T> T[] toArray(T[] into) {
    T[] handlers = super.toArray(into);
    Object[] slots = handlers;
    for (int i = 0; i < super.size(); i++) {
      slots[i] = new Call((IdleHandler) slots[i]);
    }
    return handlers;
  }

  /** False if no handler of the step's name is registered. */
  boolean replay(Step step) {
    IdleHandler handler = find(step.name);
    if (handler == null) {
      return false;
    }
    boolean keep = false;
    try {
      keep = run(handler, step);
    } catch (RuntimeException failure) {
      android.util.Log.e("MessageQueue", "IdleHandler threw exception", failure);
    }
    if (!keep) {
      remove(handler);
    }
    return true;
  }

  /**
   * Tells the system now that the app is idle, if that is still to do. It stops the activity that
   * was left only then, or after ten seconds, and a view that animates keeps the queue from idling.
   */
  boolean reportIdle() {
    IdleHandler idler = Session.running && !Session.isStrict() ? find(IDLER.id) : null;
    if (idler != null) {
      remove(idler);
      run(idler, null);
    }
    return idler != null;
  }

  static boolean isReport(Name name) {
    return name.id == IDLER.id;
  }

  private synchronized IdleHandler find(long name) {
    for (Object handler : super.toArray()) {
      if (nameOf(handler).id == name) {
        return (IdleHandler) handler;
      }
    }
    return null;
  }

  private boolean run(IdleHandler handler, Step step) {
    loop.closeOpen();
    Schedule.begin(loop.strand, Kind.IDLE_HANDLER, nameOf(handler), step, null);
    try {
      return handler.queueIdle();
    } finally {
      Schedule.end(loop.strand);
    }
  }

  private static Name nameOf(Object handler) {
    return Name.described("idle " + Name.of(handler.getClass()));
  }

  private final class Call implements IdleHandler {
    final IdleHandler handler;

    Call(IdleHandler handler) {
      this.handler = handler;
    }

    @Override
    public boolean queueIdle() {
      return Session.running ? run(handler, null) : handler.queueIdle();
    }
  }
}
