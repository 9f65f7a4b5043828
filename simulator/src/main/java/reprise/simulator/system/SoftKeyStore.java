package reprise.simulator.system;

import android.security.KeyPairGeneratorSpec;
import android.security.keystore.KeyGenParameterSpec;
import com.android.internal.org.bouncycastle.x509.X509V3CertificateGenerator;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.Key;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyPairGeneratorSpi;
import java.security.KeyStore;
import java.security.KeyStoreSpi;
import java.security.Provider;
import java.security.ProviderException;
import java.security.SecureRandom;
import java.security.Security;
import java.security.cert.Certificate;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import javax.crypto.KeyGeneratorSpi;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import javax.security.auth.x500.X500Principal;

/**
 * AndroidKeyStore, with ordinary keys in memory. They outlive the app's process, and go with its
 * install. The limits that a key's parameters set on its use are not enforced.
 */
@SuppressWarnings("deprecation")
final class SoftKeyStore extends KeyStoreSpi {
  private static final String NAME = "AndroidKeyStore";

  private record Stored(Key key, Certificate[] chain, Date created) {}

  private static final Map<String, Stored> ENTRIES = new ConcurrentSkipListMap<>();
  private static final Stored NONE = new Stored(null, null, null);

  /** Empties it, and makes it known to the JDK if it is not yet. */
  static void install() {
    ENTRIES.clear();
    Security.addProvider(new Services());
  }

  private static final class Services extends Provider {
    private static final long serialVersionUID = 1;

    Services() {
      super(NAME, "1", "The simulator's Keystore");
      offer("KeyStore", NAME, SoftKeyStore::new);
      for (String algorithm : List.of("AES", "HmacSHA1", "HmacSHA256", "HmacSHA512")) {
        offer("KeyGenerator", algorithm, () -> new Keys(algorithm));
      }
      for (String algorithm : List.of("RSA", "EC")) {
        offer("KeyPairGenerator", algorithm, () -> new Pairs(algorithm));
      }
    }

    private void offer(String type, String algorithm, Supplier<Object> make) {
      putService(
          new Service(this, type, algorithm, SoftKeyStore.class.getName(), null, null) {
            @Override
            public Object newInstance(Object parameter) {
              return make.get();
            }
          });
    }
  }

  private record Order(String alias, int bits) {
    static Order of(AlgorithmParameterSpec parameters) throws InvalidAlgorithmParameterException {
      if (parameters instanceof KeyGenParameterSpec spec) {
        return new Order(spec.getKeystoreAlias(), spec.getKeySize());
      } else if (parameters instanceof KeyPairGeneratorSpec spec) {
        return new Order(spec.getKeystoreAlias(), spec.getKeySize());
      }
      throw new InvalidAlgorithmParameterException(
          "Cannot initialize without a KeyGenParameterSpec");
    }
  }

  private static final class Keys extends KeyGeneratorSpi {
    private final String algorithm;
    private Order order;

    Keys(String algorithm) {
      this.algorithm = algorithm;
    }

    @Override
    protected void engineInit(SecureRandom random) {
      throw new UnsupportedOperationException("Cannot initialize without a KeyGenParameterSpec");
    }

    @Override
    protected void engineInit(int size, SecureRandom random) {
      engineInit(random);
    }

    @Override
    protected void engineInit(AlgorithmParameterSpec parameters, SecureRandom random)
        throws InvalidAlgorithmParameterException {
      order = Order.of(parameters);
    }

    @Override
    protected SecretKey engineGenerateKey() {
      byte[] material = new byte[order.bits > 0 ? order.bits / 8 : 16];
      new SecureRandom().nextBytes(material);
      SecretKey key = new SecretKeySpec(material, algorithm);
      put(order.alias, key, null);
      return key;
    }
  }

  private static final class Pairs extends KeyPairGeneratorSpi {
    private final String algorithm;
    private Order order;

    Pairs(String algorithm) {
      this.algorithm = algorithm;
    }

    @Override
    public void initialize(int size, SecureRandom random) {
      throw new IllegalArgumentException("Cannot initialize without a KeyGenParameterSpec");
    }

    @Override
    public void initialize(AlgorithmParameterSpec parameters, SecureRandom random)
        throws InvalidAlgorithmParameterException {
      order = Order.of(parameters);
    }

    @Override
    public KeyPair generateKeyPair() {
      boolean isRsa = algorithm.equals("RSA");
      try {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        generator.initialize(order.bits > 0 ? order.bits : isRsa ? 2048 : 256);
        KeyPair pair = generator.generateKeyPair();
        X509V3CertificateGenerator certificate = new X509V3CertificateGenerator();
        certificate.setSerialNumber(BigInteger.ONE);
        certificate.setSubjectDN(new X500Principal("CN=fake"));
        certificate.setIssuerDN(new X500Principal("CN=fake"));
        certificate.setNotBefore(new Date(0));
        certificate.setNotAfter(new Date(2461449600000L));
        certificate.setPublicKey(pair.getPublic());
        certificate.setSignatureAlgorithm(isRsa ? "SHA256withRSA" : "SHA256withECDSA");
        put(
            order.alias,
            pair.getPrivate(),
            new Certificate[] {certificate.generate(pair.getPrivate())});
        return pair;
      } catch (GeneralSecurityException e) {
        throw new ProviderException(e);
      }
    }
  }

  private static void put(String alias, Key key, Certificate[] chain) {
    ENTRIES.put(alias, new Stored(key, chain, new Date()));
  }

  private static Stored get(String alias) {
    return ENTRIES.getOrDefault(alias, NONE);
  }

  @Override
  public Key engineGetKey(String alias, char[] password) {
    return get(alias).key;
  }

  @Override
  public Certificate[] engineGetCertificateChain(String alias) {
    return get(alias).chain;
  }

  @Override
  public Certificate engineGetCertificate(String alias) {
    return get(alias).chain == null ? null : get(alias).chain[0];
  }

  @Override
  public Date engineGetCreationDate(String alias) {
    return get(alias).created;
  }

  @Override
  public void engineSetEntry(String alias, KeyStore.Entry entry, KeyStore.ProtectionParameter how) {
    if (entry instanceof KeyStore.SecretKeyEntry secret) {
      put(alias, secret.getSecretKey(), null);
    } else if (entry instanceof KeyStore.PrivateKeyEntry pair) {
      put(alias, pair.getPrivateKey(), pair.getCertificateChain());
    } else if (entry instanceof KeyStore.TrustedCertificateEntry trusted) {
      engineSetCertificateEntry(alias, trusted.getTrustedCertificate());
    }
  }

  @Override
  public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
    put(alias, key, chain);
  }

  @Override
  public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) {
    throw new UnsupportedOperationException(
        "Operation not supported because key encoding is unknown");
  }

  @Override
  public void engineSetCertificateEntry(String alias, Certificate certificate) {
    put(alias, null, new Certificate[] {certificate});
  }

  @Override
  public void engineDeleteEntry(String alias) {
    ENTRIES.remove(alias);
  }

  @Override
  public Enumeration<String> engineAliases() {
    return Collections.enumeration(ENTRIES.keySet());
  }

  @Override
  public boolean engineContainsAlias(String alias) {
    return ENTRIES.containsKey(alias);
  }

  @Override
  public int engineSize() {
    return ENTRIES.size();
  }

  @Override
  public boolean engineIsKeyEntry(String alias) {
    return get(alias).key != null;
  }

  @Override
  public boolean engineIsCertificateEntry(String alias) {
    return get(alias).key == null && get(alias).chain != null;
  }

  @Override
  public String engineGetCertificateAlias(Certificate certificate) {
    return ENTRIES.keySet().stream()
        .filter(alias -> certificate.equals(engineGetCertificate(alias)))
        .findFirst()
        .orElse(null);
  }

  @Override
  public void engineStore(OutputStream out, char[] password) {
    throw new UnsupportedOperationException("Can not serialize AndroidKeyStore to OutputStream");
  }

  @Override
  public void engineLoad(InputStream in, char[] password) {}
}
