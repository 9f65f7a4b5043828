package reprise.runtime;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Records and enforces the order of operations on each synchronisation object.
 *
 * <p>Objects need no names: an edge says "this task's third operation came after that task's
 * fifth". Most operations need no edge at all, because the one before them on the same object was
 * made by the same task, or by one that the schedule has already put in the past.
 */
public final class Orders {
  private static final IdentityTable<Cell> CELLS = new IdentityTable<>();
  private static final AtomicInteger WAITERS = new AtomicInteger();

  private static final Class<?> SYNCHRONIZED_COLLECTION =
      java.util.Collections.synchronizedCollection(new java.util.ArrayList<>()).getClass();
  private static final Class<?> SYNCHRONIZED_MAP =
      java.util.Collections.synchronizedMap(new java.util.HashMap<>()).getClass();

  private Orders() {}

  /** Whether a collection that the app reaches through an interface is one that threads share. */
  public static boolean isShared(Object collection) {
    Class<?> type = collection.getClass();
    if (type == java.util.ArrayList.class || type == java.util.HashMap.class) {
      return false;
    }
    return collection instanceof ConcurrentHashMap
        || collection instanceof ConcurrentLinkedQueue
        || collection instanceof ConcurrentLinkedDeque
        || collection instanceof ConcurrentSkipListMap
        || collection instanceof ConcurrentSkipListSet
        || collection instanceof CopyOnWriteArrayList
        || collection instanceof CopyOnWriteArraySet
        || collection instanceof java.util.Vector
        || collection instanceof java.util.Hashtable
        || SYNCHRONIZED_COLLECTION.isInstance(collection)
        || SYNCHRONIZED_MAP.isInstance(collection)
        || Queues.isPollable(collection)
        || type.getName().equals("java.util.concurrent.ConcurrentHashMap$KeySetView");
  }

  static Cell cell(Object target) {
    Cell cell = CELLS.get(target);
    return cell != null ? cell : CELLS.putIfAbsent(target, new Cell(target));
  }

  /** Makes operations on a part, such as a lock's condition, count as ones on the whole. */
  static <T> T alias(T part, Object whole) {
    if (Session.running && part != null) {
      CELLS.putIfAbsent(part, cell(whole));
    }
    return part;
  }

  /** Begins an operation that does not block. {@link #exit} must follow, unless target is null. */
  static void enter(Object target) {
    Strand strand = Strand.current();
    Task task = target == null ? null : Strand.scheduled();
    Cell held = null;
    if (task != null) {
      Cell cell = cell(target);
      awaitTurn(strand, task, cell);
      held = cell.acquire() ? cell : null;
      note(task, cell, held != null);
    }
    if (target != null) {
      strand.held.add(held);
    }
  }

  static void exit() {
    java.util.ArrayList<Cell> held = Strand.current().held;
    Cell cell = held.isEmpty() ? null : held.remove(held.size() - 1);
    if (cell != null) {
      cell.release();
    }
  }

  /** Before taking a lock or a monitor. */
  static void acquiring(Object lock) {
    Causes.locking();
    Task task = Session.plan == null ? null : Strand.scheduled();
    if (task != null) {
      awaitTurn(Strand.current(), task, cell(lock));
    }
  }

  /** After taking it. Holding it is what keeps the noted order the true one. */
  static void acquired(Object lock) {
    Causes.locked(lock);
    Task task = Strand.scheduled();
    if (task != null) {
      Cell cell = cell(lock);
      boolean held = cell.acquire();
      note(task, cell, held);
      if (held) {
        cell.release();
      }
    }
  }

  /** Whether the task's next operation may go ahead. If not, the strand is rung when it may. */
  private static boolean mayProceed(Strand strand, Task task, Cell cell) {
    if (task.script == null) {
      return true;
    }
    Script.Edge edge = task.script.edge(task.numbers().next(cell.lane));
    return task.operations < task.script.mostOperations
        && (edge == null || edge.after.hasDone(edge.operation, strand));
  }

  static boolean hasWaiters() {
    return WAITERS.get() > 0;
  }

  /** How a thread passes the time while it may not proceed. */
  interface Idling {
    void idle();
  }

  private static void awaitTurn(Strand strand, Task task, Cell cell) {
    if (!mayProceed(strand, task, cell)) {
      awaitTurn(strand, task, cell, () -> strand.doze(Session.isStrict() ? 0 : 20));
    }
  }

  static void awaitTurn(Strand strand, Task task, Cell cell, Idling idling) {
    int broken = Watchdog.edgesBroken;
    WAITERS.incrementAndGet();
    while (!mayProceed(strand, task, cell)) {
      idling.idle();
      if (broken != Watchdog.edgesBroken) {
        task.script.dropEdges();
      }
    }
    WAITERS.decrementAndGet();
    Turnstile.progress++;
  }

  private static void note(Task task, Cell cell, boolean held) {
    int operation = task.numbers().next(cell.lane);
    if (held) {
      Task last = cell.lastTask;
      if (last != null && last != task && last.endedAt > task.startedAt) {
        Log.edge(task.id, operation, last.id, cell.lastOperation);
      }
      cell.lastTask = task;
      cell.lastOperation = operation;
    }
    task.numbers().add(operation);
    task.operations++;
    if (task.script != null) {
      task.script.advance(operation);
    }
  }
}
