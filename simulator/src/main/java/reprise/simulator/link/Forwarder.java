package reprise.simulator.link;

/**
 * The base of the class generated for each binder interface, which passes every call to a handler.
 *
 * <p>A {@link java.lang.reflect.Proxy} would do the same, but it initialises every class that the
 * interface mentions: hundreds, some of which need natives that are missing.
 */
public abstract class Forwarder {
  /** Answers calls. */
  public interface Handler {
    /** {@code descriptor} is the method's, in class-file form. */
    Object answer(String name, String descriptor, Object[] arguments) throws Throwable;
  }

  static final String SUFFIX = "$Forwarder";

  /** Set once, by {@link #of}. */
  protected Handler handler;

  /** For the generated subclasses. */
  protected Forwarder() {}

  /** An object of the binder interface with this name. */
  public static Object of(String binderInterface, Handler handler) {
    Forwarder forwarder = (Forwarder) Members.make(Members.type(binderInterface + SUFFIX));
    forwarder.handler = handler;
    return forwarder;
  }
}
