package reprise.simulator.system;

import android.os.IBinder;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reprise.simulator.link.Replaces;

/** The binders that {@link ServiceManager} hands out. Nearly every name has one. */
@Replaces("android.os.ServiceManager")
public final class ServiceTable {
  /** Optional services: the framework checks for them, and does less without. */
  private static final Set<String> ABSENT =
      Set.of(
          "autofill",
          "content_capture",
          "textclassification",
          "translation",
          "bluetooth_manager",
          "nfc");

  private static final Map<String, Endpoint> ENDPOINTS = new ConcurrentHashMap<>();

  private ServiceTable() {}

  static void publish(String name, Object... targets) {
    endpoint(name).answerWith(targets);
  }

  /** The binders stay, since the framework caches them. */
  static void clear() {
    ENDPOINTS.values().forEach(Endpoint::forgetAnswers);
  }

  public static IBinder getService(String name) {
    return ABSENT.contains(name) ? null : endpoint(name);
  }

  public static IBinder checkService(String name) {
    return getService(name);
  }

  public static IBinder waitForService(String name) {
    return getService(name);
  }

  public static boolean isDeclared() {
    return false;
  }

  private static Endpoint endpoint(String name) {
    return ENDPOINTS.computeIfAbsent(name, key -> new Endpoint());
  }
}
