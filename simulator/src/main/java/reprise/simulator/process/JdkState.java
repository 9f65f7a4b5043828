package reprise.simulator.process;

import java.io.PrintStream;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.HttpURLConnection;
import java.net.ProxySelector;
import java.net.ResponseCache;
import java.security.Provider;
import java.security.Security;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.LogManager;
import javax.net.ssl.HttpsURLConnection;
import reprise.simulator.kernel.Kernel;
import reprise.simulator.link.Members;

/** Undoes what an app can do to the JDK: to its defaults, its registries and its counters. */
final class JdkState {
  private final Properties properties = (Properties) System.getProperties().clone();
  private final Locale locale = Locale.getDefault();
  private final TimeZone zone = TimeZone.getDefault();
  private final PrintStream out = System.out;
  private final PrintStream err = System.err;
  private final Provider[] providers = Security.getProviders();

  /** Puts back the state that there was when this was made. */
  void restore() {
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
    System.setProperties((Properties) properties.clone());
    System.setOut(out);
    System.setErr(err);
    Thread.setDefaultUncaughtExceptionHandler(null);
    if (!Arrays.equals(providers, Security.getProviders())) {
      Arrays.stream(Security.getProviders())
          .map(Provider::getName)
          .forEach(Security::removeProvider);
      Arrays.stream(providers).forEach(Security::addProvider);
    }
    for (Class<?> type : Kernel.classesSeenBy(null)) {
      if (type.getName().startsWith("java") && Statics.isInitialised(type)) {
        restore(type);
      }
    }
  }

  private static void restore(Class<?> type) {
    switch (type.getName()) {
      // Counters, which name threads.
      case "java.lang.Thread" -> {
        if (Runtime.version().feature() < 19) {
          Members.set(type, "threadInitNumber", 0);
        }
      }
      case "java.lang.Thread$ThreadNumbering" -> Members.set(type, "next", 0);
      case "java.util.Timer" -> Members.<AtomicInteger>get(type, "nextSerialNumber").set(0);
      case "java.util.concurrent.Executors$DefaultThreadFactory" ->
          Members.<AtomicInteger>get(type, "poolNumber").set(1);

      case "java.lang.ApplicationShutdownHooks" -> Members.<Map<?, ?>>get(type, "hooks").clear();
      case "java.util.logging.LogManager" -> LogManager.getLogManager().reset();
      case "java.net.Authenticator" -> Authenticator.setDefault(null);
      case "java.net.CookieHandler" -> CookieHandler.setDefault(null);
      case "java.net.HttpURLConnection" -> HttpURLConnection.setFollowRedirects(true);
      case "java.net.ProxySelector" -> restoreProxies();
      case "java.net.ResponseCache" -> ResponseCache.setDefault(null);
      case "java.net.Socket", "java.net.ServerSocket", "java.net.URLConnection" ->
          Members.set(type, "factory", null);
      case "java.net.URL" -> {
        Members.set(type, "factory", null);
        Members.<Map<?, ?>>get(type, "handlers").clear();
      }
      case "javax.net.ssl.HttpsURLConnection" -> restoreHttps();
      case "javax.net.ssl.SSLContext" -> Members.set(type, "defaultContext", null);
      default -> {}
    }
  }

  private static void restoreProxies() {
    ProxySelector.setDefault(
        (ProxySelector) Members.make(Members.type("sun.net.spi.DefaultProxySelector")));
  }

  private static void restoreHttps() {
    Class<?> verifier = Members.type("javax.net.ssl.HttpsURLConnection$DefaultHostnameVerifier");
    Members.set(HttpsURLConnection.class, "defaultHostnameVerifier", Members.make(verifier));
    Members.set(HttpsURLConnection.class, "defaultSSLSocketFactory", null);
  }
}
