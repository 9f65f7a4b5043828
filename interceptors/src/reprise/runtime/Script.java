package reprise.runtime;

import android.util.SparseArray;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/** What a plan says of one task, and how far that task has come. */
final class Script {
  /** An operation that must follow another task's. */
  static final class Edge {
    final Script after;
    final int operation;

    Edge(Script after, int operation) {
      this.after = after;
      this.operation = operation;
    }
  }

  final long id;
  final List<Step> steps = new ArrayList<>(2);

  /** Null for a task outside the schedule. */
  Step start;

  /** The task ran no app code, so a replay can do without it. */
  boolean silent;

  /** The recording saw it end, so a replay that asks for more of it has diverged. */
  boolean complete;

  /** It parks, as a pool's worker does. Only a strict run can follow such a thread. */
  boolean parks;

  /** How many operations it had made when the recording ended, if it was still running. */
  int mostOperations = Integer.MAX_VALUE;

  /** It has {@link Pins}. */
  boolean pinned;

  /** For a checkpoint of a guided plan: a hash of the views that it had when recorded, or null. */
  Integer views;

  private SparseArray<Edge> edges;
  private HashMap<Long, Object> values;
  private int cursor;
  private Operations progress;
  private boolean over;
  private List<Strand> waiters;

  Script(long id) {
    this.id = id;
  }

  /** The first step that the task has not yet passed, or null. */
  Step next() {
    while (cursor < steps.size() && steps.get(cursor).done) {
      cursor++;
    }
    return cursor < steps.size() ? steps.get(cursor) : null;
  }

  void putEdge(int operation, Edge edge) {
    if (edges == null) {
      edges = new SparseArray<>();
    }
    edges.put(operation, edge);
  }

  Edge edge(int operation) {
    SparseArray<Edge> known = edges;
    return known == null ? null : known.get(operation);
  }

  void dropEdges() {
    edges = null;
  }

  void putValue(int site, int ordinal, Object value) {
    if (values == null) {
      values = new HashMap<>();
    }
    values.put(key(site, ordinal), value);
  }

  boolean hasValue(int site, int ordinal) {
    return values != null && values.containsKey(key(site, ordinal));
  }

  Object value(int site, int ordinal) {
    return Deferred.resolve(values.get(key(site, ordinal)));
  }

  void dropValues() {
    values = null;
  }

  synchronized void advance(int operation) {
    progress = progress == null ? new Operations() : progress;
    progress.add(operation);
    ringWaiters();
  }

  /** A task that is over has done all its operations. */
  synchronized void finish() {
    over = true;
    progress = null;
    ringWaiters();
  }

  private void ringWaiters() {
    if (waiters != null) {
      for (Strand waiter : waiters) {
        waiter.ring();
      }
      waiters = null;
    }
  }

  /** If the operation is still to come, the waiter is rung at the next one. */
  synchronized boolean hasDone(int operation, Strand waiter) {
    boolean done = over || (progress != null && progress.includes(operation));
    if (!done) {
      if (waiters == null) {
        waiters = new ArrayList<>();
      }
      if (!waiters.contains(waiter)) {
        waiters.add(waiter);
      }
    }
    return done;
  }

  private static long key(int site, int ordinal) {
    return (long) site << 32 | ordinal;
  }
}
