package reprise.simulator.system;

import android.content.pm.PackageParser;
import android.content.pm.Signature;
import android.util.apk.ApkSignatureSchemeV2Verifier;
import android.util.apk.SignatureNotFoundException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import reprise.simulator.link.Limit;

/** Reads the certificates that an APK is signed with, for apps that ask for their own. */
final class Signers {
  private Signers() {}

  static PackageParser.SigningDetails of(String apk) {
    try {
      List<Signature> signatures = new ArrayList<>();
      for (Certificate certificate : certificates(apk)) {
        signatures.add(new Signature(certificate.getEncoded()));
      }
      return new PackageParser.SigningDetails(signatures.toArray(new Signature[0]), 2);
    } catch (IOException | GeneralSecurityException | SignatureNotFoundException e) {
      throw new Limit("reading the APK's signature (" + e.getMessage() + ")");
    }
  }

  private static Collection<? extends Certificate> certificates(String apk)
      throws IOException, GeneralSecurityException, SignatureNotFoundException {
    try (ZipFile zip = new ZipFile(apk)) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getName().matches("META-INF/[^/]+\\.(RSA|DSA|EC)")) {
          return CertificateFactory.getInstance("X.509")
              .generateCertificates(zip.getInputStream(entry));
        }
      }
    }
    return Arrays.stream(ApkSignatureSchemeV2Verifier.verify(apk)).map(chain -> chain[0]).toList();
  }
}
