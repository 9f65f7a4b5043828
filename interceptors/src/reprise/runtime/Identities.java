package reprise.runtime;

/**
 * Identity hash codes that are the same in every run, so that hash tables keep their order.
 *
 * <p>An object gets its code from the task that first asks for it. Nothing is logged. The rewriter
 * sends {@code hashCode} here for each of the app's classes that would use {@code Object}'s.
 */
public final class Identities {
  private static final IdentityTable<Integer> CODES = new IdentityTable<>();

  private Identities() {}

  public static int identityHashCode(Object object) {
    if (!Session.began || object == null) {
      return System.identityHashCode(object);
    }
    Integer code = CODES.get(object);
    return code != null ? code : CODES.putIfAbsent(object, next(object));
  }

  private static int next(Object object) {
    Strand strand = Strand.current();
    Task task = strand.muted > 0 ? null : strand.task;
    // ART's codes have 28 bits, and none is zero.
    return task == null
        ? System.identityHashCode(object)
        : 1 + (int) ((Name.mix(task.id, ++task.hashes) >>> 1) % ((1 << 28) - 1));
  }
}
