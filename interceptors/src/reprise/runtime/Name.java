package reprise.runtime;

import java.util.concurrent.ConcurrentHashMap;

/**
 * What a piece of work is called, in a way that does not depend on who won a race.
 *
 * <p>The app's work is named by where its object was created. The framework's has no such place,
 * and is named by a description.
 */
final class Name {
  private static final ConcurrentHashMap<String, Name> DESCRIBED = new ConcurrentHashMap<>();

  /** For work that the runtime or a pool's internals caused. It never enters the schedule. */
  static final Name UNORDERED = described("unordered");

  final long id;
  final long creator;
  final int site;
  final int ordinal;
  final String text;

  /** Guarded by the log. */
  boolean declared;

  /** The task that last posted or submitted this work. */
  volatile long cause;

  /** When its last post falls due, in the run's own uptime milliseconds. */
  volatile long due = Long.MAX_VALUE;

  /** {@link Removal#count} when it was last posted. The framework's posts are not seen. */
  volatile long removalsBefore = Long.MAX_VALUE;

  volatile boolean cancelled;

  private int runs;
  private android.util.SparseArray<Name> parts;

  Name(long id, long creator, int site, int ordinal, String text) {
    this.id = id;
    this.creator = creator;
    this.site = site;
    this.ordinal = ordinal;
    this.text = text;
  }

  static Name described(String text) {
    Name name = DESCRIBED.get(text);
    if (name == null) {
      long id = 0;
      for (int i = 0; i < text.length(); i++) {
        id = mix(id, text.charAt(i));
      }
      DESCRIBED.putIfAbsent(text, new Name(id, 0, 0, 0, text));
      name = DESCRIBED.get(text);
    }
    return name;
  }

  /** A class's name without the numbers that compilers and virtual machines give to lambdas. */
  static String of(Class<?> type) {
    String name = type.getName();
    int lambda = name.indexOf("$$");
    return lambda < 0 ? name : name.substring(0, lambda) + "$$Lambda";
  }

  static long mix(long seed, long value) {
    long bits = (Long.rotateLeft(seed, 23) ^ value) * 0x9e3779b97f4a7c15L + 1;
    bits = (bits ^ (bits >>> 32)) * 0xd6e8feb86659fd93L;
    return bits ^ (bits >>> 29);
  }

  /** The name of a message that the framework sends on this work's behalf. */
  synchronized Name part(int what) {
    if (parts == null) {
      parts = new android.util.SparseArray<>();
    }
    if (parts.get(what) == null) {
      parts.put(what, new Name(mix(id, ~what), creator, site, ordinal, text + "#" + what));
    }
    return parts.get(what);
  }

  /** The id of this work's next run. */
  synchronized long nextTask() {
    return mix(id, runs++);
  }
}
