package reprise.runtime;

import android.util.SparseIntArray;
import java.util.List;

/** What probes and pins remember of one task. Only the task's own thread uses it. */
final class Trail {
  private static final int RECENT = 64;

  /** Changes whenever the task may have ordered itself before another. */
  int epoch;

  /** The visit of the lock that it is about to take, or -1. */
  int locking = -1;

  /** The real delay of the post that it is about to make, if the runtime is given another. */
  Long delay;

  /** The owner of the volatile field that it is reading. */
  Sightings.Seen reading;

  /** The framework's messages that were queued when it began. */
  List<Name> queued;

  private final SparseIntArray visits = new SparseIntArray();
  private long[] recent;

  int visit(int counter) {
    int visit = visits.get(counter);
    visits.put(counter, visit + 1);
    return visit;
  }

  int lastVisit(int counter) {
    return visits.get(counter) - 1;
  }

  /** False if the same access was made a moment ago, as in a loop, and so says nothing new. */
  boolean isNew(long access) {
    recent = recent == null ? new long[RECENT] : recent;
    long key = Name.mix(access, epoch);
    int slot = (int) key & (RECENT - 1);
    boolean isNew = recent[slot] != key;
    recent[slot] = key;
    return isNew;
  }
}
