package reprise.runtime;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/** Lists what the app has sent so far, for a checkpoint: one line for each URL or socket peer. */
final class Requests {
  private static final Pattern TELEMETRY =
      Pattern.compile("crashlytics|firebaselogging|app-measurement\\.com|google-analytics\\.com");

  /** The bytes sent, and the sum of the writes' checksums, which no order of writes changes. */
  private static final Map<String, long[]> TOTALS = new TreeMap<>();

  private Requests() {}

  static synchronized void note(String label, byte[] data) {
    if (!TOTALS.containsKey(label)) {
      TOTALS.put(label, new long[2]);
    }
    CRC32 checksum = new CRC32();
    checksum.update(data);
    TOTALS.get(label)[0] += data.length;
    TOTALS.get(label)[1] += checksum.getValue();
  }

  static synchronized String listing() {
    StringBuilder out = new StringBuilder();
    for (Map.Entry<String, long[]> entry : TOTALS.entrySet()) {
      if (!TELEMETRY.matcher(entry.getKey()).find()) {
        out.append(entry.getKey()).append(' ').append(entry.getValue()[0]).append(" bytes ");
        out.append(Integer.toHexString((int) entry.getValue()[1])).append('\n');
      }
    }
    return out.toString();
  }

  /** Drops the parts of a URL that hold credentials and one-off values. */
  static String withoutQuery(String url) {
    return url.replaceFirst("(?s)[?#\n].*", "").replaceFirst("//[^/]*@", "//");
  }
}
