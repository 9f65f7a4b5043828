package reprise.runtime;

import java.security.AlgorithmParameters;
import java.security.Key;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.ShortBufferException;

/**
 * Records what ciphers, MACs and signatures make with a key from the Keystore. With any other key
 * they are computations, and run.
 *
 * <p>What is encrypted or decrypted is logged as "plain", by which the host knows it for a secret.
 */
public final class Ciphers {
  private static final int SIGN = 0;

  /** The mode of each object that was last given a held key. */
  private static final IdentityTable<Integer> USES = new IdentityTable<>();

  private Ciphers() {}

  private static boolean isHeld(Object engine) {
    return Session.began && USES.get(engine) != null;
  }

  private static void begin(Object engine, int mode, Key key, Answers.Effect init)
      throws Exception {
    boolean held = Session.began && HeldKeys.contains(key);
    if (held || isHeld(engine)) {
      USES.put(engine, held ? mode : null);
    }
    feed(engine, init);
  }

  private static void feed(Object engine, Answers.Effect real) throws Exception {
    if (isHeld(engine)) {
      HeldKeys.ask("use", Answers.of(real));
    } else {
      real.run();
    }
  }

  private static byte[] bytes(Object engine, String what, Answers.Source real) throws Exception {
    return (byte[]) (isHeld(engine) ? Forms.toObject(HeldKeys.ask(what, real)) : real.get());
  }

  private static byte[] crypt(Cipher cipher, byte[] input, Answers.Source real) {
    boolean decrypts = USES.get(cipher) == Cipher.DECRYPT_MODE;
    CRC32 checksum = new CRC32();
    checksum.update(input);
    Answers.Source run =
        () ->
            decrypts
                ? new Struct("decrypted").with("plain", real.get())
                : new Struct("encrypted").with("plain", input).with("cipher", real.get());
    Struct result =
        (Struct) HeldKeys.ask(decrypts ? "decrypt " + checksum.getValue() : "encrypt", run);
    return (byte[]) Forms.toObject(result.get(decrypts ? "plain" : "cipher"));
  }

  private static int put(byte[] result, byte[] output, int to) throws ShortBufferException {
    if (result == null) {
      return 0;
    }
    if (result.length > output.length - to) {
      throw new ShortBufferException();
    }
    System.arraycopy(result, 0, output, to, result.length);
    return result.length;
  }

  public static void init(Cipher cipher, int mode, Key key) throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key));
  }

  public static void init(Cipher cipher, int mode, Key key, SecureRandom random) throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key, random));
  }

  public static void init(Cipher cipher, int mode, Key key, AlgorithmParameterSpec spec)
      throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key, spec));
  }

  public static void init(
      Cipher cipher, int mode, Key key, AlgorithmParameterSpec spec, SecureRandom random)
      throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key, spec, random));
  }

  public static void init(Cipher cipher, int mode, Key key, AlgorithmParameters spec)
      throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key, spec));
  }

  public static void init(
      Cipher cipher, int mode, Key key, AlgorithmParameters spec, SecureRandom random)
      throws Exception {
    begin(cipher, mode, key, () -> cipher.init(mode, key, spec, random));
  }

  public static void init(Mac mac, Key key) throws Exception {
    begin(mac, SIGN, key, () -> mac.init(key));
  }

  public static void initSign(Signature signature, PrivateKey key) throws Exception {
    begin(signature, SIGN, key, () -> signature.initSign(key));
  }

  public static void initVerify(Signature signature, PublicKey key) throws Exception {
    USES.put(signature, null);
    signature.initVerify(key);
  }

  public static byte[] update(Cipher cipher, byte[] input) throws Exception {
    return isHeld(cipher) ? crypt(cipher, input, () -> cipher.update(input)) : cipher.update(input);
  }

  public static byte[] update(Cipher cipher, byte[] input, int from, int length) throws Exception {
    return isHeld(cipher)
        ? update(cipher, Arrays.copyOfRange(input, from, from + length))
        : cipher.update(input, from, length);
  }

  public static int update(Cipher cipher, byte[] input, int from, int length, byte[] output)
      throws Exception {
    return update(cipher, input, from, length, output, 0);
  }

  public static int update(Cipher cipher, byte[] input, int from, int length, byte[] output, int to)
      throws Exception {
    return isHeld(cipher)
        ? put(update(cipher, input, from, length), output, to)
        : cipher.update(input, from, length, output, to);
  }

  public static byte[] doFinal(Cipher cipher, byte[] input) throws Exception {
    return isHeld(cipher)
        ? crypt(cipher, input, () -> cipher.doFinal(input))
        : cipher.doFinal(input);
  }

  public static byte[] doFinal(Cipher cipher, byte[] input, int from, int length) throws Exception {
    return isHeld(cipher)
        ? doFinal(cipher, Arrays.copyOfRange(input, from, from + length))
        : cipher.doFinal(input, from, length);
  }

  public static int doFinal(Cipher cipher, byte[] input, int from, int length, byte[] output)
      throws Exception {
    return doFinal(cipher, input, from, length, output, 0);
  }

  public static int doFinal(
      Cipher cipher, byte[] input, int from, int length, byte[] output, int to) throws Exception {
    return isHeld(cipher)
        ? put(doFinal(cipher, input, from, length), output, to)
        : cipher.doFinal(input, from, length, output, to);
  }

  public static byte[] doFinal(Cipher cipher) throws Exception {
    return isHeld(cipher) ? crypt(cipher, new byte[0], cipher::doFinal) : cipher.doFinal();
  }

  public static int doFinal(Cipher cipher, byte[] output, int to) throws Exception {
    return isHeld(cipher) ? put(doFinal(cipher), output, to) : cipher.doFinal(output, to);
  }

  public static void updateAAD(Cipher cipher, byte[] data) throws Exception {
    feed(cipher, () -> cipher.updateAAD(data));
  }

  public static void updateAAD(Cipher cipher, byte[] data, int from, int length) throws Exception {
    feed(cipher, () -> cipher.updateAAD(data, from, length));
  }

  public static byte[] getIV(Cipher cipher) throws Exception {
    return bytes(cipher, "iv", cipher::getIV);
  }

  public static int getOutputSize(Cipher cipher, int length) throws Exception {
    return isHeld(cipher)
        ? ((Number) HeldKeys.ask("size for " + length, () -> cipher.getOutputSize(length)))
            .intValue()
        : cipher.getOutputSize(length);
  }

  public static AlgorithmParameters getParameters(Cipher cipher) throws Exception {
    if (!isHeld(cipher)) {
      return cipher.getParameters();
    }
    Answers.Source encode =
        () -> {
          AlgorithmParameters real = cipher.getParameters();
          return real == null ? null : Arrays.asList(real.getAlgorithm(), real.getEncoded());
        };
    List<?> encoded = (List<?>) HeldKeys.ask("parameters", encode);
    if (encoded == null) {
      return null;
    }
    AlgorithmParameters parameters = AlgorithmParameters.getInstance((String) encoded.get(0));
    parameters.init((byte[]) encoded.get(1));
    return parameters;
  }

  public static void update(Mac mac, byte[] data) throws Exception {
    feed(mac, () -> mac.update(data));
  }

  public static void update(Mac mac, byte[] data, int from, int length) throws Exception {
    feed(mac, () -> mac.update(data, from, length));
  }

  public static void update(Signature signature, byte[] data) throws Exception {
    feed(signature, () -> signature.update(data));
  }

  public static void update(Signature signature, byte[] data, int from, int length)
      throws Exception {
    feed(signature, () -> signature.update(data, from, length));
  }

  public static byte[] doFinal(Mac mac) throws Exception {
    return bytes(mac, "mac", mac::doFinal);
  }

  public static byte[] doFinal(Mac mac, byte[] data) throws Exception {
    return bytes(mac, "mac", () -> mac.doFinal(data));
  }

  public static byte[] sign(Signature signature) throws Exception {
    return bytes(signature, "signature", signature::sign);
  }
}
