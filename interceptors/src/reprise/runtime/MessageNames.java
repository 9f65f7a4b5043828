package reprise.runtime;

import android.os.Build;
import android.os.Handler;
import android.os.Message;
import android.util.SparseArray;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Says what a looper's message is called, and what sort of message it is.
 *
 * <p>The app's messages carry the name they got when created or sent. The framework's are named by
 * their classes, and ones of the same name are taken in the order they were sent.
 */
final class MessageNames {
  /** A vsync. */
  static final Name FRAME = Name.described("frame");

  /** Brings live input from the system, at moments of its own choosing. */
  static final Name COURIER = Name.described("input courier");

  private static final String BROADCAST = "LoadedApk$ReceiverDispatcher$Args";
  private static final String LIFECYCLE = "lifecycle";
  private static final String[] COURIERS = {
    "InputConnectionWrapper$",
    "RemoteInputConnectionImpl",
    "ConsumeBatchedInput",
    "InputMethodManager$PendingEvent"
  };
  private static final String[] VERBS = {
    "Launch", "Relaunch", "Resume", "Pause", "Stop", "Destroy", "ActivityResult", "NewIntent"
  };

  private static final IdentityTable<Sent> SENT = new IdentityTable<>();
  private static final ConcurrentHashMap<Class<?>, Name> BY_CALLBACK = new ConcurrentHashMap<>();
  private static final ConcurrentHashMap<Class<?>, SparseArray<Name>> BY_HANDLER =
      new ConcurrentHashMap<>();

  private MessageNames() {}

  /** Messages are pooled, so a name holds only while the message still looks as it was sent. */
  private static final class Sent {
    Name name;
    int target;
    int what;
  }

  static void label(Message message, Handler target, Name name) {
    Sent sent = new Sent();
    sent.name = name;
    sent.target = System.identityHashCode(target);
    sent.what = message.what;
    SENT.put(message, sent);
  }

  /** Gives a copy the name of its original. */
  static Message copy(Message original) {
    Message copy = Message.obtain(original);
    SENT.put(copy, SENT.get(original));
    SENT.put(original, null);
    return copy;
  }

  static Name of(Message message) {
    Runnable callback = message.getCallback();
    if (callback instanceof Injection) {
      return COURIER;
    }
    if (callback != null) {
      Name name = Names.of(callback);
      name = name != null ? name : ofCallback(callback.getClass());
      // A replay drops a broadcast from outside, which must not take the turn of the app's own.
      return name.text.equals(BROADCAST)
          ? Name.described("android.app.broadcast " + Hidden.broadcastAction(callback))
          : name;
    }
    Handler target = message.getTarget();
    Sent sent = SENT.get(message);
    if (sent != null
        && sent.what == message.what
        && sent.target == System.identityHashCode(target)) {
      return sent.name;
    }
    String carried = message.obj == null ? "" : message.obj.getClass().getName();
    if (carried.equals("android.os.AsyncTask$AsyncTaskResult")) {
      Name task = Names.of(Hidden.asyncTaskOf(message.obj));
      if (task != null) {
        return task.part(message.what);
      }
    }
    if (carried.equals("android.app.servertransaction.ClientTransaction")) {
      return ofTransaction(message.obj);
    }
    Name name = ofHandler(target.getClass(), message.what);
    if (Build.VERSION.SDK_INT < 28 && name.text.startsWith("android.app.ActivityThread$H#")) {
      String verbs = verbsBeforeTransactions(message.what);
      if (verbs != null) {
        return Name.described(LIFECYCLE + " [" + verbs + "]");
      }
    }
    // The system may start or bind two components in either order.
    boolean isForComponent = carried.startsWith("android.app.ActivityThread$");
    String component = isForComponent ? Hidden.componentOf(message.obj) : null;
    return component == null ? name : Name.described(name.text + " " + component);
  }

  private static Name ofCallback(Class<?> type) {
    Name name = BY_CALLBACK.get(type);
    if (name == null) {
      boolean isBroadcast = type.getName().contains(BROADCAST);
      name = describe(isBroadcast ? BROADCAST : ownerOfLambda(type));
      BY_CALLBACK.put(type, name);
    }
    return name;
  }

  /** On phones of API 28 to 30, the framework's lambda is {@code package.-$$Lambda$Owner$hash}. */
  private static String ownerOfLambda(Class<?> type) {
    String name = type.getName();
    return name.startsWith("android.") && name.contains(".-$$Lambda$")
        ? name.substring(0, name.lastIndexOf('$')).replace("-$$Lambda$", "") + "$$Lambda"
        : Name.of(type);
  }

  private static Name ofHandler(Class<?> type, int what) {
    if (!BY_HANDLER.containsKey(type)) {
      BY_HANDLER.putIfAbsent(type, new SparseArray<>());
    }
    SparseArray<Name> names = BY_HANDLER.get(type);
    synchronized (names) {
      if (names.get(what) == null) {
        names.put(what, describe(Name.of(type) + "#" + what));
      }
      return names.get(what);
    }
  }

  private static Name describe(String text) {
    if (text.equals("android.view.Choreographer$FrameDisplayEventReceiver")
        || text.equals("android.view.Choreographer$FrameHandler#0")) {
      return FRAME;
    }
    if (text.startsWith("android.widget.Toast$TN")) {
      // The system shows toasts one after another, by its own clock.
      return Name.UNORDERED;
    }
    for (String courier : COURIERS) {
      if (text.startsWith("android.") || text.startsWith("com.android.internal.")) {
        if (text.contains(courier)) {
          return COURIER;
        }
      }
    }
    return Name.described(text);
  }

  /** Named by what it does to the activity, which is the same on every API level. */
  private static Name ofTransaction(Object transaction) {
    TreeSet<String> verbs = new TreeSet<>();
    TreeSet<String> items = new TreeSet<>();
    for (Object item : Hidden.transactionItems(transaction)) {
      String type = item.getClass().getSimpleName();
      items.add(type);
      for (String verb : VERBS) {
        if (type.startsWith(verb) || type.equals("Activity" + verb + "Item")) {
          verbs.add(verb);
        }
      }
    }
    return Name.described(LIFECYCLE + " " + (verbs.isEmpty() ? items : verbs));
  }

  /** Through API 27, each change to an activity is a message with a number of its own. */
  private static String verbsBeforeTransactions(int what) {
    switch (what) {
      case 100:
        return "Launch, Resume";
      case 101:
      case 102:
        return "Pause";
      case 103:
      case 104:
        return "Stop";
      case 107:
        return "Resume";
      case 108:
        return "ActivityResult";
      case 109:
        return "Destroy";
      case 112:
        return "NewIntent";
      case 126:
        return "Relaunch, Resume";
      default:
        return null;
    }
  }

  static boolean isApps(Name name) {
    return name.site != 0;
  }

  /** Sent by the system's processes, which keep their own time and cannot be hurried. */
  static boolean isFromSystem(Name name) {
    String text = name.text;
    return text.startsWith(LIFECYCLE)
        || text.startsWith("android.app.")
        || text.startsWith("android.view.ViewRootImpl")
        || text.startsWith("android.view.inputmethod.")
        || text.startsWith("android.view.Insets")
        || text.startsWith("android.hardware.")
        || text.startsWith("android.window.");
  }

  /** A service's connection or a broadcast, which the framework needs for nothing of its own. */
  static boolean isFromOtherComponent(Name name) {
    return name.text.startsWith("android.app.LoadedApk$ServiceDispatcher")
        || name.text.startsWith("android.app.broadcast ");
  }

  /** The activity manager's transactions, each of which assumes that the one before has run. */
  static boolean isLifecycle(Name name) {
    return name.text.startsWith(LIFECYCLE);
  }

  /**
   * How long the system may sit on a message. If the app never reports that it is idle, the
   * activity that it has left is stopped or destroyed only after ten seconds.
   */
  static long systemDelay(Name name) {
    boolean retires =
        name != null
            && isLifecycle(name)
            && (name.text.contains("Stop") || name.text.contains("Destroy"));
    return retires ? 10_000 : 0;
  }

  /** Fires if a finger stays down long enough. */
  static boolean isGestureTimer(Name name) {
    return name != null
        && name.site == 0
        && (name.text.contains("$CheckFor") || name.text.contains("$GestureHandler"));
  }
}
