package reprise.runtime;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import javax.crypto.KeyGenerator;
import javax.crypto.KeyGeneratorSpi;
import javax.crypto.SecretKey;

/** Gives the app a recorded store and recorded generators in place of AndroidKeyStore's. */
public final class KeyStores {
  static final String NAME = "AndroidKeyStore";

  private KeyStores() {}

  private static boolean isOurs(Object provider) {
    Object name = provider instanceof Provider ? ((Provider) provider).getName() : provider;
    return Session.began && NAME.equals(name);
  }

  private static Provider provider() {
    return new Provider(NAME, 1.0, "recorded") {
      private static final long serialVersionUID = 1;
    };
  }

  public static KeyStore store(String type) throws GeneralSecurityException {
    return isOurs(type)
        ? new KeyStore(new RecordedKeyStore(), provider(), NAME) {}
        : KeyStore.getInstance(type);
  }

  public static KeyStore store(String type, String provider) throws GeneralSecurityException {
    return isOurs(type) ? store(type) : KeyStore.getInstance(type, provider);
  }

  public static KeyGenerator keys(String algorithm, Provider provider)
      throws GeneralSecurityException {
    return isOurs(provider) ? keys(algorithm, NAME) : KeyGenerator.getInstance(algorithm, provider);
  }

  public static KeyGenerator keys(String algorithm, String provider)
      throws GeneralSecurityException {
    return isOurs(provider)
        ? new KeyGenerator(new Keys(algorithm), provider(), algorithm) {}
        : KeyGenerator.getInstance(algorithm, provider);
  }

  public static KeyPairGenerator pairs(String algorithm, Provider provider)
      throws GeneralSecurityException {
    return isOurs(provider)
        ? new Pairs(algorithm)
        : KeyPairGenerator.getInstance(algorithm, provider);
  }

  public static KeyPairGenerator pairs(String algorithm, String provider)
      throws GeneralSecurityException {
    return isOurs(provider)
        ? new Pairs(algorithm)
        : KeyPairGenerator.getInstance(algorithm, provider);
  }

  private static final class Keys extends KeyGeneratorSpi {
    private final String algorithm;
    private KeyGenerator real;

    Keys(String algorithm) {
      this.algorithm = algorithm;
    }

    private KeyGenerator real() throws GeneralSecurityException {
      real = real != null ? real : KeyGenerator.getInstance(algorithm, NAME);
      return real;
    }

    @Override
    protected void engineInit(SecureRandom random) {
      HeldKeys.ask("prepare " + algorithm, Answers.of(() -> real().init(random)));
    }

    @Override
    protected void engineInit(int size, SecureRandom random) {
      HeldKeys.ask("prepare " + algorithm, Answers.of(() -> real().init(size, random)));
    }

    @Override
    protected void engineInit(AlgorithmParameterSpec parameters, SecureRandom random) {
      HeldKeys.ask("prepare " + algorithm, Answers.of(() -> real().init(parameters, random)));
    }

    @Override
    protected SecretKey engineGenerateKey() {
      return (SecretKey)
          HeldKeys.obtain("generate " + algorithm, () -> new Key[] {real().generateKey()})[0];
    }
  }

  private static final class Pairs extends KeyPairGenerator {
    private KeyPairGenerator real;

    Pairs(String algorithm) {
      super(algorithm);
    }

    private KeyPairGenerator real() throws GeneralSecurityException {
      real = real != null ? real : KeyPairGenerator.getInstance(getAlgorithm(), NAME);
      return real;
    }

    @Override
    public void initialize(int size, SecureRandom random) {
      HeldKeys.ask("prepare " + getAlgorithm(), Answers.of(() -> real().initialize(size, random)));
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom random) {
      HeldKeys.ask(
          "prepare " + getAlgorithm(), Answers.of(() -> real().initialize(parameters, random)));
    }

    @Override
    public KeyPair generateKeyPair() {
      Answers.Source generate =
          () -> {
            KeyPair pair = real().generateKeyPair();
            return new Key[] {pair.getPublic(), pair.getPrivate()};
          };
      Key[] keys = HeldKeys.obtain("generate " + getAlgorithm(), generate);
      return new KeyPair((PublicKey) keys[0], (PrivateKey) keys[1]);
    }
  }
}
