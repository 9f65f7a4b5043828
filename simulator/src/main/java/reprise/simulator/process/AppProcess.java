package reprise.simulator.process;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import reprise.simulator.control.Logcat;
import reprise.simulator.kernel.Life;

/**
 * One life of the app's process: a class loader and some threads, inside the simulator's own JVM.
 *
 * <p>A new JVM takes seconds, so a death is followed by removing what the process left in this one.
 * Whenever that may have failed, the host is told to start another.
 */
public final class AppProcess {
  private static final ThreadGroup SYSTEM_THREADS = new ThreadGroup("simulator");
  private static final ThreadGroup APP_THREADS = Thread.currentThread().getThreadGroup();

  /** The JVM's frames are larger than ART's, whose main thread has 8 MB. */
  private static final long STACK_BYTES = 16 << 20;

  /** Dead lives keep their descriptors and native memory until a full collection finds them. */
  private static final int LIVES_PER_COLLECTION = 16;

  private static Observer observer;
  private static JdkState jdk;
  private static FrameworkState framework;
  private static volatile AppCode code;
  private static volatile AppProcess latest;

  private final int pid = latest == null ? 4000 : latest.pid + 1;
  private final long born = System.currentTimeMillis();
  private final Life life = new Life(status -> die(new Death(Death.Kind.EXIT, "" + status)));
  private final CompletableFuture<String> doubt = new CompletableFuture<>();
  private volatile ClassLoader loader = new AppLoader(code);
  private volatile boolean dying;

  /** Hears of each life. */
  public interface Observer {
    /** The process is about to run. */
    void started();

    /** Its threads have stopped, and its files will change no more. */
    void died(Death death);

    /** Its threads are gone, and whatever refers to it should let go. */
    void buried();
  }

  private AppProcess() {}

  /** Notes the state that every process starts from. Called once, when the framework has booted. */
  public static void prepare(Observer listener) {
    observer = listener;
    jdk = new JdkState();
    // Booting has advanced some counters, which later lives will find reset.
    jdk.restore();
    framework = new FrameworkState();
  }

  /** Sets the code that later processes run. */
  public static void install(AppCode installed) throws IOException {
    if (code != null) {
      code.close();
    }
    code = installed;
  }

  /** Starts a process, whose main thread runs {@code main}. The previous one must have died. */
  public static AppProcess start(Runnable main) {
    if (latest != null && latest.doubt.getNow("") != null) {
      throw new IllegalStateException("the previous process is not gone yet");
    }
    AppProcess process = new AppProcess();
    latest = process;
    AppCode running = code;
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          Death death = Blame.of(failure, running);
          String heading = "FATAL EXCEPTION: " + thread.getName() + "\n";
          Logcat.add(Logcat.ERROR, "AndroidRuntime", heading + Blame.stackTrace(failure));
          process.beginDying(death);
        });
    observer.started();
    process.spawn("main", main);
    return process;
  }

  /** The living process, or null. */
  public static AppProcess current() {
    AppProcess process = latest;
    return process == null || process.dying ? null : process;
  }

  /** Whether the calling thread is the app's. */
  public static boolean isAppThread() {
    return Life.current() != null;
  }

  /** The id of the living process, or of the last one. */
  public static int pid() {
    AppProcess process = latest;
    return process == null ? 0 : process.pid;
  }

  /** The loader of the app's classes. */
  public ClassLoader classLoader() {
    return loader;
  }

  /** Starts a thread that dies with this process. */
  public Thread spawn(String name, Runnable body) {
    Thread thread = new Thread(APP_THREADS, body, name, STACK_BYTES, false);
    thread.setDaemon(false);
    thread.setPriority(Thread.NORM_PRIORITY);
    thread.setContextClassLoader(loader);
    life.start(thread);
    return thread;
  }

  /** Starts a thread of the system's, which no process's death touches. */
  public static Thread system(String name, Runnable body) {
    Thread thread = new Thread(SYSTEM_THREADS, body, name, 0, false);
    thread.setDaemon(true);
    thread.setContextClassLoader(AppProcess.class.getClassLoader());
    thread.setUncaughtExceptionHandler(
        (failed, failure) -> {
          failure.printStackTrace();
          limit("its thread " + name + " failed: " + Blame.stackTrace(failure));
        });
    Life.startOutside(thread);
    return thread;
  }

  /** Ends the process because the simulator lacks something. See {@link #die}. */
  public static void limit(String what) {
    die(new Death(Death.Kind.LIMIT, what));
  }

  /** Ends the process, if there is one. Never returns on a thread of the app's. */
  public static void die(Death death) {
    AppProcess process = latest;
    if (process != null) {
      process.beginDying(death);
    }
    Life own = Life.current();
    if (own != null) {
      throw own.awaitDeath();
    }
  }

  /**
   * Kills the process, if there is one, and waits until it is gone.
   *
   * @return null if this JVM is fit for another, or else the reason for doubt
   */
  public static String kill() {
    die(Death.KILLED);
    return latest == null ? null : latest.doubt.join();
  }

  /** If the process is dying, waits until it is gone. */
  public static void awaitBurial() {
    AppProcess process = latest;
    if (process != null && process.dying) {
      process.doubt.join();
    }
  }

  private synchronized void beginDying(Death death) {
    if (!dying) {
      dying = true;
      system("reaper", () -> reap(death));
    }
  }

  private void reap(Death death) {
    String reason = "cleaning up failed";
    try {
      String threads =
          life.kill(
              () -> {
                try {
                  Storage.detach(born);
                } finally {
                  observer.died(death);
                }
              });
      if (threads == null) {
        jdk.restore();
        framework.restore();
        loader = null;
      } else {
        // A thread that would not stop may hold a lock that the observer needs.
        doubt.complete(threads);
      }
      observer.buried();
      if (pid % LIVES_PER_COLLECTION == LIVES_PER_COLLECTION - 1) {
        System.gc();
      }
      reason = threads;
    } catch (RuntimeException | Error e) {
      reason = "cleaning up failed: " + Blame.stackTrace(e);
    } finally {
      doubt.complete(reason);
    }
  }
}
