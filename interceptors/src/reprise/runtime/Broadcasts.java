package reprise.runtime;

import android.content.BroadcastReceiver;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.os.Bundle;
import android.os.Handler;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * Broadcasts to and from the app.
 *
 * <p>One that the app sends to itself is an ordinary message. One from outside is an upcall, so a
 * replay drops what the device sends and delivers what was recorded.
 */
public final class Broadcasts {
  private static final Set<String> OWN_ACTIONS = Collections.synchronizedSet(new HashSet<>());
  private static final IdentityTable<Inbox> INBOXES = new IdentityTable<>();

  private Broadcasts() {}

  /** Takes the upcalls of one receiver, whose own method also wants a context. */
  private static final class Inbox {
    static final String METHOD = "receive(Landroid/content/Intent;Z)";

    /** On replay only, so that a recording does not keep the receiver alive. */
    BroadcastReceiver receiver;

    Context context;

    void receive(Intent intent, boolean sticky) {
      Hidden.setPendingResult(receiver, sticky);
      intent.setExtrasClassLoader(Broadcasts.class.getClassLoader());
      receiver.onReceive(context, intent);
    }
  }

  public static int receiving(int site, Object receiver, Context context, Intent intent) {
    Inbox inbox = Session.running ? INBOXES.get(receiver) : null;
    if (inbox == null || intent == null || OWN_ACTIONS.contains(intent.getAction())) {
      return Jobs.INLINE;
    }
    Strand strand = Strand.current();
    Task carrier = strand.task;
    boolean fromOutside =
        carrier == null || (carrier.kind == Kind.FRAMEWORK_MESSAGE && !strand.ranAppCode);
    if (!fromOutside) {
      return Jobs.INLINE;
    }
    if (Session.mode.followsValues() && !Session.takesInput()) {
      return Jobs.SKIP;
    }
    boolean sticky = ((BroadcastReceiver) receiver).isInitialStickyBroadcast();
    return Hooks.upcall(inbox, Inbox.METHOD, new Object[] {intent, sticky});
  }

  public static Intent registerReceiver(
      int site, Context context, BroadcastReceiver receiver, IntentFilter filter) {
    return register(
        site, context, receiver, filter, () -> context.registerReceiver(receiver, filter));
  }

  public static Intent registerReceiver(
      int site, Context context, BroadcastReceiver receiver, IntentFilter filter, int flags) {
    return register(
        site, context, receiver, filter, () -> context.registerReceiver(receiver, filter, flags));
  }

  public static Intent registerReceiver(
      int site,
      Context context,
      BroadcastReceiver receiver,
      IntentFilter filter,
      String permission,
      Handler handler) {
    Answers.Source call = () -> context.registerReceiver(receiver, filter, permission, handler);
    return register(site, context, receiver, filter, call);
  }

  public static Intent registerReceiver(
      int site,
      Context context,
      BroadcastReceiver receiver,
      IntentFilter filter,
      String permission,
      Handler handler,
      int flags) {
    Answers.Source call =
        () -> context.registerReceiver(receiver, filter, permission, handler, flags);
    return register(site, context, receiver, filter, call);
  }

  /**
   * Really registers, for the app's own broadcasts. The sticky intent, such as the battery's, is a
   * value.
   */
  private static Intent register(
      int site,
      Context context,
      BroadcastReceiver receiver,
      IntentFilter filter,
      Answers.Source call) {
    boolean observed = Strand.observed() != null;
    if (observed && receiver != null) {
      Inbox inbox = INBOXES.putIfAbsent(receiver, new Inbox());
      if (Session.mode.followsValues()) {
        inbox.receiver = receiver;
        inbox.context = context;
      }
      Upcalls.register(site, inbox);
    }
    Intent live = (Intent) Answers.unrecorded(call);
    if (!observed || filter == null || filter.countActions() == 0) {
      return live;
    }
    Object sticky = Answers.ask("sticky " + filter.getAction(0), () -> IntentForm.toValue(live, 0));
    return Session.mode.followsValues() ? IntentForm.toIntent((Struct) sticky) : live;
  }

  public static void unregisterReceiver(Context context, BroadcastReceiver receiver) {
    context.unregisterReceiver(receiver);
    Inbox inbox = receiver == null ? null : INBOXES.get(receiver);
    if (inbox != null) {
      Upcalls.remove(inbox, 0);
    }
  }

  public static void sendBroadcast(Context context, Intent intent) {
    context.sendBroadcast(sent(intent));
  }

  public static void sendBroadcast(Context context, Intent intent, String permission) {
    context.sendBroadcast(sent(intent), permission);
  }

  @SuppressWarnings("deprecation")
  public static void sendStickyBroadcast(Context context, Intent intent) {
    context.sendStickyBroadcast(sent(intent));
  }

  public static void sendOrderedBroadcast(Context context, Intent intent, String permission) {
    context.sendOrderedBroadcast(sent(intent), permission);
  }

  public static void sendOrderedBroadcast(
      Context context,
      Intent intent,
      String permission,
      BroadcastReceiver last,
      Handler handler,
      int code,
      String data,
      Bundle extras) {
    context.sendOrderedBroadcast(sent(intent), permission, last, handler, code, data, extras);
  }

  private static Intent sent(Intent intent) {
    if (Session.began && intent != null) {
      OWN_ACTIONS.add(intent.getAction());
    }
    return confined(intent);
  }

  /** Where other apps are out of reach, a copy that only the app itself can receive. */
  static Intent confined(Intent intent) {
    if (Intents.mayReach(intent)) {
      return intent;
    }
    String own = Hidden.boundApplication().packageName;
    Intent copy = new Intent(intent);
    copy.setSelector(null);
    return Intents.target(intent) == null
        ? copy.setPackage(own)
        : copy.setClassName(own, Broadcasts.class.getName());
  }
}
