package reprise.runtime;

import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import javax.crypto.SecretKey;

/**
 * The keys that the device's Keystore holds.
 *
 * <p>Their material cannot be read, so a trace has only what they were used for. On replay the app
 * gets a key with nothing in it, and {@link Ciphers} gives back the recorded results.
 */
final class HeldKeys {
  private static final IdentityTable<Boolean> HELD = new IdentityTable<>();

  /** By encoding, since a certificate may make a new object each time. */
  private static final Set<String> PUBLIC = Collections.synchronizedSet(new HashSet<>());

  private HeldKeys() {}

  static boolean contains(Key key) {
    if (key instanceof PublicKey) {
      return !PUBLIC.isEmpty() && PUBLIC.contains(Arrays.toString(key.getEncoded()));
    }
    return key != null && HELD.get(key) != null;
  }

  static <K extends Key> K hold(K key) {
    if (key instanceof PublicKey) {
      PUBLIC.add(Arrays.toString(key.getEncoded()));
    } else if (key != null) {
      HELD.put(key, true);
    }
    return key;
  }

  /** Puts a question to the Keystore, which a replay does not do to a device that has real keys. */
  static Object ask(String question, Answers.Source real) {
    Answers.Source guarded =
        () -> {
          if (!Reach.BELONGINGS.isGranted()) {
            throw new ProviderException("a replay does not use the device's Keystore");
          }
          return real.get();
        };
    return Answers.ask("keystore: " + question, guarded);
  }

  /** As {@link #ask}, for a call that gives keys. */
  static Key[] obtain(String question, Answers.Source real) {
    Key[][] live = new Key[1][];
    Answers.Source describe =
        () -> {
          live[0] = (Key[]) real.get();
          Object[] values = new Object[live[0].length];
          for (int i = 0; i < values.length; i++) {
            values[i] = toValue(live[0][i]);
          }
          return Arrays.asList(values);
        };
    java.util.List<?> values = (java.util.List<?>) ask(question, describe);
    Key[] keys = new Key[values.size()];
    for (int i = 0; i < keys.length; i++) {
      keys[i] = hold(live[0] != null ? live[0][i] : toKey((Struct) values.get(i)));
    }
    return keys;
  }

  private static Struct toValue(Key key) {
    if (key == null) {
      return null;
    }
    Struct struct = new Struct("held key").with("algorithm", key.getAlgorithm());
    struct.with("encoding", key instanceof PublicKey ? key.getEncoded() : null);
    return struct.with("private", key instanceof PrivateKey);
  }

  private static Key toKey(Struct struct) {
    if (struct == null) {
      return null;
    }
    String algorithm = struct.text("algorithm");
    if (struct.get("encoding") == null) {
      return (Boolean) struct.get("private") ? new Private(algorithm) : new Secret(algorithm);
    }
    try {
      X509EncodedKeySpec encoding = new X509EncodedKeySpec((byte[]) struct.get("encoding"));
      return KeyFactory.getInstance(algorithm).generatePublic(encoding);
    } catch (GeneralSecurityException unfit) {
      throw new IllegalArgumentException("the plan holds a malformed public key", unfit);
    }
  }

  private abstract static class Empty implements Key {
    private static final long serialVersionUID = 1;

    private final String algorithm;

    Empty(String algorithm) {
      this.algorithm = algorithm;
    }

    @Override
    public String getAlgorithm() {
      return algorithm;
    }

    @Override
    public String getFormat() {
      return null;
    }

    @Override
    public byte[] getEncoded() {
      return null;
    }
  }

  private static final class Secret extends Empty implements SecretKey {
    private static final long serialVersionUID = 1;

    Secret(String algorithm) {
      super(algorithm);
    }
  }

  private static final class Private extends Empty implements PrivateKey {
    private static final long serialVersionUID = 1;

    Private(String algorithm) {
      super(algorithm);
    }
  }
}
