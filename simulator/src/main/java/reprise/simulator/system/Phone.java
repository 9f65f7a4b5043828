package reprise.simulator.system;

import android.app.ActivityManager;
import android.app.PendingIntent;
import android.content.ComponentName;
import android.content.Intent;
import android.content.pm.ActivityInfo;
import android.net.Uri;
import android.os.Environment;
import android.view.KeyEvent;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import reprise.simulator.natives.BuildProperties;
import reprise.simulator.natives.Keyboard;
import reprise.simulator.natives.NativeLibrary;
import reprise.simulator.natives.Vsync;

/**
 * The simulated phone with one app on it: the system server's parts, and what a user or adb can do
 * to them. No method waits for the app, which may be holding its messages back.
 */
public final class Phone {
  private final Screen screen;
  private final Tasks tasks = new Tasks();
  private final List<Runnable> onDeath = new ArrayList<>();
  private InstalledApp app;
  private Client client;
  private Permissions permissions;
  private Windows windows;
  private Input input;
  private SoftKeyboard keyboard;
  private Lifecycle lifecycle;
  private Activities activities;
  private Broadcasts broadcasts;
  private PendingIntents pendingIntents;

  /** A phone whose screen has this size in pixels and density, in the JVM's default locale. */
  public Phone(int width, int height, int dpi) {
    screen = new Screen(width, height, dpi);
    BuildProperties.native_set("ro.sf.lcd_density", Integer.toString(dpi));
  }

  /** Does what the zygote does, once per JVM. */
  public static void boot() {
    NativeLibrary.load();
    SoftKeyStore.install();
    Thread timers = new Thread(Timers::run, "system timers");
    timers.setDaemon(true);
    timers.start();
  }

  /** Installs the app, base APK first, and returns its package name. Call once. */
  public String install(List<Path> apks) {
    synchronized (Endpoint.LOCK) {
      app = new InstalledApp(apks, screen);
      BehaviourChanges.target(app.targetSdk());
      client = new Client(app, screen);
      permissions = new Permissions(app);
      windows = new Windows(tasks, screen, client);
      input = new Input(windows);
      keyboard = new SoftKeyboard(client);
      lifecycle = new Lifecycle(tasks, client, screen, windows, new OtherApps(permissions, client));
      activities = new Activities(app, tasks, lifecycle, client);
      broadcasts = new Broadcasts(app, client);
      Packages packages = new Packages(app, permissions);
      Services services = new Services(app, client);
      Providers providers = new Providers(packages, client);
      pendingIntents = new PendingIntents(app, activities, services, broadcasts);
      Notifications notifications = new Notifications(client);
      Jobs jobs = new Jobs(services, client);
      publish(
          "activity",
          client,
          activities,
          lifecycle,
          services,
          broadcasts,
          providers,
          pendingIntents,
          permissions);
      publish("activity_task", client, activities, pendingIntents);
      publish("package", packages, permissions);
      publish("permissionmgr", permissions);
      publish("display", screen);
      publish("window", windows, screen);
      publish("input_method", keyboard);
      publish("content", providers);
      publish("notification", notifications);
      publish("alarm", new Alarms(pendingIntents, client));
      publish("jobscheduler", jobs);
      SmallServices.publish(client);
      onDeath.addAll(
          List.of(
              Timers::cancelAll,
              client::died,
              screen::processDied,
              lifecycle::processDied,
              windows::processDied,
              input::processDied,
              keyboard::processDied,
              services::processDied,
              broadcasts::processDied,
              providers::processDied,
              notifications::processDied,
              jobs::processDied));
      return app.name();
    }
  }

  /**
   * Starts the process unless it runs, and does what a tap on the app's icon does.
   *
   * @param instrumentation the class of the {@code <instrumentation>} to start under, or null
   */
  public void launch(String instrumentation) {
    synchronized (Endpoint.LOCK) {
      ActivityInfo entry = entryPoint();
      for (String folder : Environment.STANDARD_DIRECTORIES) {
        new File("/storage/emulated/0", folder).mkdirs();
      }
      client.instrumentWith(
          instrumentation == null ? null : new ComponentName(app.name(), instrumentation));
      Intent intent = Intent.makeMainActivity(new ComponentName(app.name(), entry.name));
      int flags = Intent.FLAG_ACTIVITY_NEW_TASK | Intent.FLAG_ACTIVITY_RESET_TASK_IF_NEEDED;
      activities.start(intent.addFlags(flags), null, null, null, -1);
    }
  }

  /**
   * The launcher activity or, for a widget or a home screen, the first one that adb could start.
   */
  private ActivityInfo entryPoint() {
    Intent main = new Intent(Intent.ACTION_MAIN);
    List<ActivityInfo> found = new ArrayList<>();
    found.addAll(
        app.match(
            app.manifest().activities,
            new Intent(main).addCategory(Intent.CATEGORY_LAUNCHER),
            null,
            false));
    found.addAll(app.match(app.manifest().activities, main, null, false));
    app.manifest().activities.stream()
        .map(each -> each.info)
        .filter(info -> info.exported && info.enabled)
        .forEach(found::add);
    if (found.isEmpty()) {
      throw new IllegalStateException(app.name() + " has no activity that can be launched");
    }
    return found.get(0);
  }

  /** Lets objects answer a system service's calls; see {@link Endpoint} and {@link Call}. */
  public void publish(String service, Object... answerers) {
    ServiceTable.publish(service, answerers);
  }

  /** Runs work on the app's binder thread, if it has a process. */
  public void binder(Runnable work) {
    locked(() -> client.send(work));
  }

  /** Makes frames late and drops some, as on a busy phone. */
  public void setJitter(boolean on) {
    Vsync.jitter(on);
  }

  /** {@code action} is a {@link MotionEvent}'s; the arrays describe every finger on the screen. */
  public void touch(int action, int[] ids, float[] xs, float[] ys) {
    locked(() -> input.touch(action, ids, xs, ys));
  }

  /** {@code action} and {@code code} are a {@link KeyEvent}'s. Home is the system's own. */
  public void key(int action, int code, int meta) {
    if (code != KeyEvent.KEYCODE_HOME) {
      locked(() -> input.key(action, code, meta));
    } else if (action == KeyEvent.ACTION_UP) {
      locked(() -> lifecycle.showHome(true));
    }
  }

  /** Types on the soft keyboard. With no editor in focus, the text arrives as key presses. */
  public void text(String text) {
    synchronized (Endpoint.LOCK) {
      KeyEvent[] keys =
          keyboard.commit(text) ? null : Keyboard.nativeGetEvents(0, text.toCharArray());
      for (KeyEvent key : keys == null ? new KeyEvent[0] : keys) {
        input.key(key.getAction(), key.getKeyCode(), key.getMetaState());
      }
    }
  }

  /** Presses the soft keyboard's action key. */
  public void editorAction() {
    synchronized (Endpoint.LOCK) {
      if (!keyboard.performAction()) {
        text("\n");
      }
    }
  }

  /** Turns the phone to 0, 1, 2 or 3 quarter turns from upright. */
  public void rotate(int quarterTurns) {
    locked(() -> lifecycle.hold(Math.floorMod(quarterTurns, 4)));
  }

  /** Sends a broadcast, addressed to the app so that its manifest's receivers hear it too. */
  public void broadcast(Intent intent) {
    locked(() -> broadcasts.send(new Intent(intent).setPackage(app.name())));
  }

  /** Sends an intent that the app left with the system. False if it has been cancelled. */
  public boolean send(PendingIntent intent, Intent fillIn) {
    synchronized (Endpoint.LOCK) {
      int result = pendingIntents.sendIntentSender(intent.getTarget(), fillIn);
      return result != ActivityManager.START_CANCELED;
    }
  }

  /** Opens a link, in the app if it has an activity for it. */
  public void openLink(String url) {
    Intent intent =
        new Intent(Intent.ACTION_VIEW, Uri.parse(url)).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK);
    locked(() -> activities.start(intent, null, null, null, -1));
  }

  /** Grants a permission, or denies it and every later request for it. */
  public void grant(String permission, boolean granted) {
    locked(() -> permissions.set(permission, granted));
  }

  /** Whether the app holds a permission. */
  public boolean granted(String permission) {
    synchronized (Endpoint.LOCK) {
      return permissions.granted().contains(permission);
    }
  }

  /** The screen as a PNG. */
  public byte[] screenshot() {
    synchronized (Endpoint.LOCK) {
      return Screenshot.png(screen.bounds(), windows.visible());
    }
  }

  /** The package in front, or null on the home screen. */
  public String foreground() {
    synchronized (Endpoint.LOCK) {
      return lifecycle.top() == null ? null : app.name();
    }
  }

  /** Forgets what lived in the process. Stopped activities stay, with their saved state. */
  public void processDied() {
    locked(() -> onDeath.forEach(Runnable::run));
  }

  /**
   * Forgets the app's tasks too, as {@code am force-stop} does. Call after the process has died.
   */
  public void forceStop() {
    locked(() -> tasks.all().forEach(tasks::remove));
  }

  /** Ends this phone, so that another can be made. */
  public void shutDown() {
    synchronized (Endpoint.LOCK) {
      Timers.cancelAll();
      ServiceTable.clear();
    }
  }

  private static void locked(Runnable work) {
    synchronized (Endpoint.LOCK) {
      work.run();
    }
  }
}
