package reprise.simulator.link;

/** Runs the body that a {@link Replaces} method took the place of. */
public final class Original {
  static final String SUFFIX = "$original";

  private Original() {}

  /** Runs the original static initialiser. */
  public static void initialise(Class<?> type) {
    call(type, "clinit");
  }

  /** Calls the original on {@code target}, which is the class itself for a static method. */
  public static <T> T call(Object target, String name, Object... arguments) {
    return Members.call(target, name + SUFFIX, arguments);
  }
}
