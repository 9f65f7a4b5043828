package reprise.simulator.natives;

import java.lang.ref.Cleaner;

/** Takes the place of {@code sun.misc.Cleaner}, which Android kept and the JDK dropped. */
public final class LegacyCleaner {
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable cleanable;

  private LegacyCleaner(Cleaner.Cleanable cleanable) {
    this.cleanable = cleanable;
  }

  /** Runs {@code action} once {@code owner} is unreachable. */
  public static LegacyCleaner create(Object owner, Runnable action) {
    return new LegacyCleaner(CLEANER.register(owner, action));
  }

  /** Runs the action now, unless it has run. */
  public void clean() {
    cleanable.clean();
  }
}
