package reprise.runtime;

import java.security.Principal;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSessionContext;

/** What a handshake agreed on, which clients check against the host's name and their pins. */
final class RecordedTlsSession implements SSLSession {
  private static final int RECORD_SIZE = 16 << 10;

  private final Struct facts;
  private final Map<String, Object> values = new HashMap<>();
  private boolean invalidated;

  RecordedTlsSession(Struct facts) {
    this.facts = facts;
  }

  static Struct describe(SSLSession real) throws CertificateException {
    Struct facts = facts(real.getProtocol(), real.getCipherSuite(), real.getCreationTime());
    facts.with("host", real.getPeerHost()).with("port", real.getPeerPort());
    facts.with("own", Certificates.toValue(real.getLocalCertificates()));
    try {
      return facts.with("peer", Certificates.toValue(real.getPeerCertificates()));
    } catch (SSLPeerUnverifiedException anonymous) {
      return facts;
    }
  }

  static Struct failed() {
    return facts("NONE", "SSL_NULL_WITH_NULL_NULL", 0).with("port", -1);
  }

  private static Struct facts(String protocol, String cipher, long time) {
    return new Struct("session")
        .with("protocol", protocol)
        .with("cipher", cipher)
        .with("time", time);
  }

  @Override
  public String getProtocol() {
    return facts.text("protocol");
  }

  @Override
  public String getCipherSuite() {
    return facts.text("cipher");
  }

  @Override
  public String getPeerHost() {
    return facts.text("host");
  }

  @Override
  public int getPeerPort() {
    return facts.integer("port");
  }

  @Override
  public Certificate[] getPeerCertificates() throws SSLPeerUnverifiedException {
    if (facts.get("peer") == null) {
      throw new SSLPeerUnverifiedException("No peer certificate");
    }
    return Certificates.toChain(facts.get("peer"));
  }

  @Override
  public Certificate[] getLocalCertificates() {
    return Certificates.toChain(facts.get("own"));
  }

  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public javax.security.cert.X509Certificate[] getPeerCertificateChain()
      throws SSLPeerUnverifiedException {
    Certificate[] chain = getPeerCertificates();
    javax.security.cert.X509Certificate[] old =
        new javax.security.cert.X509Certificate[chain.length];
    try {
      for (int i = 0; i < chain.length; i++) {
        old[i] = javax.security.cert.X509Certificate.getInstance(chain[i].getEncoded());
      }
    } catch (javax.security.cert.CertificateException | CertificateException unfit) {
      throw new SSLPeerUnverifiedException(unfit.getMessage());
    }
    return old;
  }

  @Override
  public Principal getPeerPrincipal() throws SSLPeerUnverifiedException {
    return subject(getPeerCertificates());
  }

  @Override
  public Principal getLocalPrincipal() {
    return subject(getLocalCertificates());
  }

  private static Principal subject(Certificate[] chain) {
    boolean none = chain == null || chain.length == 0;
    return none ? null : ((X509Certificate) chain[0]).getSubjectX500Principal();
  }

  @Override
  public long getCreationTime() {
    return facts.number("time").longValue();
  }

  @Override
  public long getLastAccessedTime() {
    return getCreationTime();
  }

  /** The real id would help to resume the session, so it is not recorded. */
  @Override
  public byte[] getId() {
    return new byte[0];
  }

  @Override
  public SSLSessionContext getSessionContext() {
    return null;
  }

  @Override
  public void invalidate() {
    invalidated = true;
  }

  @Override
  public boolean isValid() {
    return !invalidated && !getProtocol().equals("NONE");
  }

  @Override
  public void putValue(String name, Object value) {
    values.put(name, value);
  }

  @Override
  public Object getValue(String name) {
    return values.get(name);
  }

  @Override
  public void removeValue(String name) {
    values.remove(name);
  }

  @Override
  public String[] getValueNames() {
    return values.keySet().toArray(new String[0]);
  }

  @Override
  public int getPacketBufferSize() {
    return 2 * RECORD_SIZE;
  }

  @Override
  public int getApplicationBufferSize() {
    return RECORD_SIZE;
  }
}
