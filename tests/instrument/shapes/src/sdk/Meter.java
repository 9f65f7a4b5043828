package sdk;

/** An invented SDK, with what makes generating interceptors hard. */
public class Meter {
  public static volatile int state = Integer.parseInt("5");

  /** Told of readings. */
  public interface Listener {
    long onReading(long value, String unit);
  }

  public double mix(boolean z, char c, byte b, short s, int i, long j, float f, double d) {
    return (z ? c : 0) + b + s + i + j + f + d;
  }

  public static int fill(byte[] buffer) {
    buffer[0] = 9;
    return secret().length();
  }

  public void watch(int rate, Listener listener) {
    System.out.println("listener said " + listener.onReading(1L << 40, "lux"));
  }

  private static String secret() {
    return "private";
  }
}
