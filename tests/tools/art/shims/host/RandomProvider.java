package host;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.Provider;
import java.security.SecureRandomSpi;

/**
 * The only security provider (there is no Conscrypt): enough for SecureRandom and UUID.randomUUID.
 */
public final class RandomProvider extends Provider {
  private static final long serialVersionUID = 1;

  public RandomProvider() {
    super("Host", 1.0, "SecureRandom from the kernel");
    put("SecureRandom.SHA1PRNG", Spi.class.getName());
  }

  public static final class Spi extends SecureRandomSpi {
    private static final long serialVersionUID = 1;

    @Override
    protected void engineSetSeed(byte[] seed) {}

    @Override
    protected void engineNextBytes(byte[] bytes) {
      try (DataInputStream in = new DataInputStream(new FileInputStream("/dev/urandom"))) {
        in.readFully(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    protected byte[] engineGenerateSeed(int length) {
      byte[] seed = new byte[length];
      engineNextBytes(seed);
      return seed;
    }
  }
}
