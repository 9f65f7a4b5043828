package reprise.simulator.system;

import android.app.ActivityManager;
import android.app.ActivityThread;
import android.app.IApplicationThread;
import android.app.servertransaction.ActivityLifecycleItem;
import android.app.servertransaction.ClientTransaction;
import android.content.ComponentName;
import android.content.pm.ConfigurationInfo;
import android.content.pm.ProviderInfo;
import android.content.pm.ProviderInfoList;
import android.content.res.CompatibilityInfo;
import android.os.Build;
import android.os.Bundle;
import android.os.Debug;
import android.os.IBinder;
import android.os.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.stream.Stream;
import reprise.simulator.link.Members;
import reprise.simulator.process.AppProcess;

/**
 * The system's link to the app's process. Everything sent runs in order on a binder thread of that
 * process and enters through the real {@code ApplicationThread}, as on a phone.
 */
final class Client {
  private final InstalledApp app;
  private final Screen screen;
  private BlockingDeque<Runnable> outbox;
  private volatile Object thread;
  private ComponentName instrumentation;

  Client(InstalledApp app, Screen screen) {
    this.app = app;
    this.screen = screen;
  }

  boolean running() {
    return outbox != null;
  }

  /** The {@code <instrumentation>} under which the next process starts, or null. */
  void instrumentWith(ComponentName name) {
    instrumentation = name;
  }

  /** Starts the process unless it runs. What is sent meanwhile waits until it has attached. */
  void start() {
    if (outbox == null) {
      outbox = new LinkedBlockingDeque<>();
      AppProcess.start(() -> ActivityThread.main(new String[0]));
    }
  }

  void died() {
    outbox = null;
    thread = null;
  }

  /** Runs work on the binder thread. With no process, it is dropped. */
  void send(Runnable work) {
    if (outbox != null) {
      outbox.add(work);
    }
  }

  /** Calls a method of {@code ApplicationThread}; see {@link Members} for the arguments. */
  void call(String method, Object... arguments) {
    send(() -> Members.call(thread, method, arguments));
  }

  /** Sends one transaction, about an activity or, with a null token, about the process. */
  void transact(IBinder token, List<Object> items) {
    send(
        () -> {
          Object transaction =
              obtain(ClientTransaction.class, thread, Members.maybe(IBinder.class, token));
          for (Object item : items) {
            String legacy =
                item instanceof ActivityLifecycleItem ? "setLifecycleStateRequest" : "addCallback";
            Members.call(
                transaction, Build.VERSION.SDK_INT >= 35 ? "addTransactionItem" : legacy, item);
          }
          Members.call(thread, "scheduleTransaction", transaction);
        });
  }

  /** Makes an item of {@code android.app.servertransaction}, such as "StopActivity". */
  static Object item(String name, Object... arguments) {
    return obtain(Members.type("android.app.servertransaction." + name + "Item"), arguments);
  }

  private static Object obtain(Class<?> type, Object... arguments) {
    boolean pooled = Build.VERSION.SDK_INT <= 35;
    return pooled ? Members.call(type, "obtain", arguments) : Members.make(type, arguments);
  }

  public void attachApplication(IApplicationThread attached) {
    thread = attached;
    List<ProviderInfo> providers = app.providers();
    Bundle coreSettings = new Bundle();
    coreSettings.putBundle("0", new Bundle()); // Since API 37 they are kept per device.
    Object[] arguments = {
      app.info().processName,
      app.info(),
      Build.VERSION.SDK_INT >= 30 ? ProviderInfoList.fromList(providers) : providers,
      Members.maybe(ComponentName.class, instrumentation),
      new Bundle(),
      screen.configuration(),
      CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO,
      coreSettings,
      new long[0],
      new long[0],
      new long[0],
      SystemClock.elapsedRealtime(),
      SystemClock.uptimeMillis()
    };
    BlockingDeque<Runnable> queue = outbox;
    queue.addFirst(() -> Members.call(attached, "bindApplication", arguments));
    AppProcess.current().spawn("binder:" + android.os.Process.myPid() + "_1", () -> serve(queue));
  }

  public List<ActivityManager.RunningAppProcessInfo> getRunningAppProcesses() {
    ActivityManager.RunningAppProcessInfo info = new ActivityManager.RunningAppProcessInfo();
    getMyMemoryState(info);
    return new ArrayList<>(List.of(info));
  }

  public void getMyMemoryState(ActivityManager.RunningAppProcessInfo info) {
    info.processName = app.info().processName;
    info.pkgList = new String[] {app.name()};
    info.pid = android.os.Process.myPid();
    info.uid = InstalledApp.UID;
    info.importance = ActivityManager.RunningAppProcessInfo.IMPORTANCE_FOREGROUND;
  }

  public void getMemoryInfo(ActivityManager.MemoryInfo info) {
    info.totalMem = 4L << 30;
    info.availMem = 2L << 30;
    info.threshold = 200L << 20;
  }

  public Debug.MemoryInfo[] getProcessMemoryInfo(int[] pids) {
    return Stream.generate(Debug.MemoryInfo::new)
        .limit(pids.length)
        .toArray(Debug.MemoryInfo[]::new);
  }

  public ConfigurationInfo getDeviceConfigurationInfo() {
    return new ConfigurationInfo();
  }

  private static void serve(BlockingDeque<Runnable> queue) {
    while (true) {
      try {
        queue.take().run();
      } catch (InterruptedException e) {
        // A binder thread cannot be interrupted.
      }
    }
  }
}
