package reprise.simulator.link;

/**
 * Thrown where the app needs something that the simulator lacks. It is an {@link Error} so that an
 * app's {@code catch (Exception)} does not turn it into behaviour that no phone would show.
 */
public final class Limit extends Error {
  private static final long serialVersionUID = 1;

  /** {@code what} names the missing thing, as in "WebView". */
  public Limit(String what) {
    super(what);
  }
}
