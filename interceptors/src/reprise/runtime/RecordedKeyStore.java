package reprise.runtime;

import java.io.InputStream;
import java.io.OutputStream;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreSpi;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.List;
import javax.crypto.SecretKey;

/** AndroidKeyStore, with each answer recorded. A replay never opens the real one. */
final class RecordedKeyStore extends KeyStoreSpi {
  private KeyStore real;

  private synchronized KeyStore real() throws Exception {
    if (real == null) {
      real = KeyStore.getInstance(KeyStores.NAME);
      real.load(null);
    }
    return real;
  }

  @Override
  public void engineLoad(InputStream in, char[] password) {
    if (in != null || password != null) {
      throw new IllegalArgumentException("InputStream and password not supported");
    }
  }

  @Override
  public void engineLoad(KeyStore.LoadStoreParameter parameter) {}

  @Override
  public void engineStore(OutputStream out, char[] password) {
    throw new UnsupportedOperationException("Can not serialize AndroidKeyStore to OutputStream");
  }

  @Override
  public Key engineGetKey(String alias, char[] password) {
    return HeldKeys.obtain("key " + alias, () -> new Key[] {real().getKey(alias, password)})[0];
  }

  @Override
  public KeyStore.Entry engineGetEntry(String alias, KeyStore.ProtectionParameter protection) {
    Key key = engineGetKey(alias, null);
    if (key instanceof SecretKey) {
      return new KeyStore.SecretKeyEntry((SecretKey) key);
    }
    if (key != null) {
      return new KeyStore.PrivateKeyEntry((PrivateKey) key, engineGetCertificateChain(alias));
    }
    Certificate trusted = engineGetCertificate(alias);
    return trusted == null ? null : new KeyStore.TrustedCertificateEntry(trusted);
  }

  @Override
  public Certificate[] engineGetCertificateChain(String alias) {
    return chain("chain " + alias, () -> real().getCertificateChain(alias));
  }

  @Override
  public Certificate engineGetCertificate(String alias) {
    Answers.Source get =
        () -> {
          Certificate one = real().getCertificate(alias);
          return one == null ? null : new Certificate[] {one};
        };
    Certificate[] chain = chain("certificate " + alias, get);
    return chain == null ? null : chain[0];
  }

  private static Certificate[] chain(String question, Answers.Source real) {
    Object value = HeldKeys.ask(question, () -> Certificates.toValue((Certificate[]) real.get()));
    Certificate[] chain = Certificates.toChain(value);
    if (chain != null && chain.length > 0) {
      HeldKeys.hold(chain[0].getPublicKey());
    }
    return chain;
  }

  @Override
  public Date engineGetCreationDate(String alias) {
    Answers.Source get =
        () -> {
          Date date = real().getCreationDate(alias);
          return date == null ? null : date.getTime();
        };
    Long time = (Long) HeldKeys.ask("date " + alias, get);
    return time == null ? null : new Date(time);
  }

  @Override
  public void engineSetEntry(String alias, KeyStore.Entry entry, KeyStore.ProtectionParameter how) {
    HeldKeys.ask("set " + alias, Answers.of(() -> real().setEntry(alias, entry, how)));
  }

  @Override
  public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
    HeldKeys.ask("set " + alias, Answers.of(() -> real().setKeyEntry(alias, key, password, chain)));
  }

  @Override
  public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) {
    HeldKeys.ask("set " + alias, Answers.of(() -> real().setKeyEntry(alias, key, chain)));
  }

  @Override
  public void engineSetCertificateEntry(String alias, Certificate certificate) {
    HeldKeys.ask("set " + alias, Answers.of(() -> real().setCertificateEntry(alias, certificate)));
  }

  @Override
  public void engineDeleteEntry(String alias) {
    HeldKeys.ask("delete " + alias, Answers.of(() -> real().deleteEntry(alias)));
  }

  @Override
  public Enumeration<String> engineAliases() {
    List<?> aliases = (List<?>) HeldKeys.ask("aliases", () -> Collections.list(real().aliases()));
    return Collections.enumeration(Arrays.asList(aliases.toArray(new String[0])));
  }

  @Override
  public int engineSize() {
    return Collections.list(engineAliases()).size();
  }

  @Override
  public boolean engineContainsAlias(String alias) {
    return (Boolean) HeldKeys.ask("has " + alias, () -> real().containsAlias(alias));
  }

  @Override
  public boolean engineIsKeyEntry(String alias) {
    return (Boolean) HeldKeys.ask("has key " + alias, () -> real().isKeyEntry(alias));
  }

  @Override
  public boolean engineIsCertificateEntry(String alias) {
    return (Boolean)
        HeldKeys.ask("has certificate " + alias, () -> real().isCertificateEntry(alias));
  }

  @Override
  public String engineGetCertificateAlias(Certificate certificate) {
    return (String)
        HeldKeys.ask("alias of a certificate", () -> real().getCertificateAlias(certificate));
  }
}
