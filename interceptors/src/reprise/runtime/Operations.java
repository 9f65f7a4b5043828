package reprise.runtime;

/**
 * Numbers a task's operations on synchronisation objects.
 *
 * <p>They are counted apart by the object's class, in lanes. How often Compose reads its own state
 * in a frame depends on identity hashes; that must not renumber the frame's operations on a
 * coroutine dispatcher. A number holds the lane in its low bits and the count above them.
 */
final class Operations {
  private static final int LANES = 127;
  private static final int LANE_BITS = 7;

  private final int[] counts = new int[LANES];

  /** Loopers and plain locks are what threads share most, so no other class shares their lanes. */
  static int laneOf(Class<?> type) {
    if (type == android.os.Looper.class) {
      return 0;
    }
    return type == Object.class ? 1 : 2 + (Name.of(type).hashCode() >>> 1) % (LANES - 2);
  }

  /** The number that the next operation in this lane will have. */
  int next(int lane) {
    return (counts[lane] + 1) << LANE_BITS | lane;
  }

  void add(int operation) {
    counts[operation & LANES] = operation >>> LANE_BITS;
  }

  boolean includes(int operation) {
    return counts[operation & LANES] >= operation >>> LANE_BITS;
  }
}
