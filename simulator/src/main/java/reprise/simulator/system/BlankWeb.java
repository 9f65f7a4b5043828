package reprise.simulator.system;

import android.util.Log;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import reprise.simulator.link.Forwarder;
import reprise.simulator.link.Limit;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * A WebView implementation that shows nothing and loads nothing, so that an app with a help page or
 * a changelog can still be used. An app that waits for a script's result has reached a limit.
 */
public final class BlankWeb implements Forwarder.Handler {
  private final Map<String, Object> properties = new HashMap<>();

  /** The {@code WebView.PrivateAccess} of the view that this serves, or null. */
  private final Object view;

  private BlankWeb(Object view) {
    this.view = view;
  }

  @Replaces("android.webkit.WebViewFactory")
  public static Object getProvider() {
    return Forwarder.of("android.webkit.WebViewFactoryProvider", new BlankWeb(null));
  }

  @Override
  public synchronized Object answer(String name, String descriptor, Object[] arguments) {
    Class<?> type = MethodType.fromMethodDescriptorString(descriptor, null).returnType();
    switch (name) {
      case "createWebView":
        return Forwarder.of(type.getName(), new BlankWeb(arguments[1]));
      case "evaluateJavaScript":
        if (arguments[1] != null) {
          throw new Limit("WebView content (the app asked for a script's result)");
        }
        return null;
      case "loadUrl", "loadData", "loadDataWithBaseURL", "postUrl":
        Log.w("Simulator", "WebView content is a limit of the simulator, so the page stays blank");
        return null;
      case "setLayoutParams", "setFrame", "requestFocus", "performLongClick", "dispatchKeyEvent":
        return Members.call(view, "super_" + name, arguments);
      case "getHandler", "findFocus":
        return arguments[0];
      case "getUserAgentString", "getDefaultUserAgent":
        return properties.getOrDefault("UserAgentString", "Mozilla/5.0 (Linux; Android)");
      default:
        return property(name, type, arguments);
    }
  }

  /** A getter returns what its setter was given; failing that, another blank object or zero. */
  private Object property(String name, Class<?> type, Object[] arguments) {
    String key = name.replaceFirst("^(get|set)", "");
    if (name.startsWith("set") && arguments.length == 1) {
      properties.put(key, arguments[0]);
    } else if (arguments.length == 0 && properties.containsKey(key)) {
      return properties.get(key);
    } else if (Forwarder.WEB.matcher(type.getName()).matches()) {
      Object blank = Forwarder.of(type.getName(), new BlankWeb(view));
      properties.put(key, blank);
      return blank;
    }
    return Members.zero(type);
  }
}
