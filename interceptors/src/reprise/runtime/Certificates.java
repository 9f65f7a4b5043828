package reprise.runtime;

import java.io.ByteArrayInputStream;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** The form of a chain of X.509 certificates: a list of their encodings, or null. */
final class Certificates {
  private Certificates() {}

  static Object toValue(Certificate[] chain) throws CertificateException {
    if (chain == null) {
      return null;
    }
    List<Object> encodings = new ArrayList<>();
    for (Certificate certificate : chain) {
      encodings.add(certificate.getEncoded());
    }
    return encodings;
  }

  static Certificate[] toChain(Object value) {
    if (value == null) {
      return null;
    }
    List<Certificate> chain = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (Object encoding : (List<?>) value) {
        chain.add(factory.generateCertificate(new ByteArrayInputStream((byte[]) encoding)));
      }
    } catch (CertificateException unfit) {
      throw new IllegalArgumentException("the plan holds a malformed certificate", unfit);
    }
    return chain.toArray(new X509Certificate[0]);
  }
}
