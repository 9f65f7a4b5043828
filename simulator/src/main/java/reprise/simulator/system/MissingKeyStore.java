package reprise.simulator.system;

import java.security.Provider;
import reprise.simulator.link.Limit;

/** Makes a request for Android's hardware-backed key store a limit, rather than the app's crash. */
final class MissingKeyStore extends Provider {
  private static final long serialVersionUID = 1;
  private static final String NAME = "AndroidKeyStore";

  MissingKeyStore() {
    super(NAME, "1", "Absent from the simulator");
  }

  @Override
  public Provider.Service getService(String type, String algorithm) {
    // The JDK has every usual generator, so a search for one gets here only if it names us.
    if (NAME.equals(algorithm) || type.equals("KeyGenerator") || type.equals("KeyPairGenerator")) {
      throw new Limit("the Android Keystore");
    }
    return null;
  }
}
