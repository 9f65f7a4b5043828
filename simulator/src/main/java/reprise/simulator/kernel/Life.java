package reprise.simulator.kernel;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/**
 * The threads of one life of the app's process, and the way to kill them.
 *
 * <p>A JVM cannot stop a thread, so the patched JDK calls {@link #check} wherever one blocks or is
 * interrupted. Killing has two steps. First every thread is held at its next check, which is the
 * moment of death as files see it. Then each is unwound by {@link Killed}, which frees its locks
 * and memory but also runs its {@code finally} blocks, as no real death would.
 */
public final class Life {
  /** How long running threads get to reach a check, and then again to unwind. */
  private static final long PATIENCE_NANOS = 2_000_000_000L;

  /** A thread that has caught this many {@link Killed} is parked for good instead. */
  private static final int STUBBORN = 64;

  /** How many parked threads one JVM keeps, each with its process's memory. */
  private static final int PARKED_LIMIT = 16;

  /** Every thread of a life that may still be running. Guards all membership. */
  private static final Map<Thread, Member> MEMBERS = new IdentityHashMap<>();

  /** Whether any thread is being killed. Until one is, a check reads only this. */
  private static volatile boolean killing;

  private static int pruneAt = 256;
  private static int parkedThreads;

  private final IntConsumer onExit;
  private final Object gate = new Object();
  private volatile boolean dead;
  private volatile String doubt;

  private static final class Member {
    final Thread thread;

    /** Null for a thread of the system's that an app thread is about to start. */
    final Life life;

    int caught;
    volatile boolean parked;

    Member(Thread thread, Life life) {
      this.thread = thread;
      this.life = life;
    }
  }

  /** {@code onExit} is called, and must not return, when one of the threads asks to exit. */
  public Life(IntConsumer onExit) {
    this.onExit = onExit;
  }

  /** The life that the calling thread belongs to, or null. */
  public static Life current() {
    Member member = member();
    return member == null ? null : member.life;
  }

  /** Starts a thread in this life, as will be all that it starts. Does nothing once dead. */
  public void start(Thread thread) {
    synchronized (MEMBERS) {
      if (!dead) {
        MEMBERS.put(thread, new Member(thread, this));
        thread.start();
      }
    }
  }

  /** Starts a thread outside any life, whoever the caller is. */
  public static void startOutside(Thread thread) {
    synchronized (MEMBERS) {
      MEMBERS.put(thread, new Member(thread, null));
      thread.start();
      MEMBERS.remove(thread);
    }
  }

  /** Called by {@code Thread.start}. */
  public static void starting(Thread thread) {
    Life life = current();
    if (life == null || thread.getClass().getName().equals("jdk.internal.misc.InnocuousThread")) {
      return;
    }
    synchronized (MEMBERS) {
      if (MEMBERS.containsKey(thread)) {
        return;
      }
      if (MEMBERS.size() >= pruneAt) {
        MEMBERS.keySet().removeIf(known -> known.getState() == Thread.State.TERMINATED);
        pruneAt = 256 + 2 * MEMBERS.size();
      }
      MEMBERS.put(thread, new Member(thread, life));
    }
    if (servesTheJdk(thread)) {
      life.doubt = "the app used the JDK's shared thread " + thread.getName();
    }
    check();
  }

  /** Called by {@code Runtime.exit} and {@code Runtime.halt}. */
  public static void exiting(int status) {
    Life life = current();
    if (life != null) {
      life.onExit.accept(status);
    }
  }

  /** Whether the calling thread's process has died, so that its exceptions are of no interest. */
  public static boolean isDead() {
    Life life = killing ? current() : null;
    return life != null && life.dead;
  }

  /** Returns, unless the calling thread's process has died. */
  public static void check() {
    if (killing) {
      Member member = member();
      if (member != null && member.life.dead && !member.parked && !isInitialisingSharedClass()) {
        throw member.life.stop(member);
      }
    }
  }

  /** Waits for this life to be killed, and gives the calling thread the error to unwind with. */
  public Killed awaitDeath() {
    while (!dead) {
      LockSupport.park();
      Thread.interrupted();
    }
    if (isInitialisingSharedClass()) {
      doubt = "the process died while initialising a class of the framework's";
    }
    return stop(member());
  }

  /**
   * Kills every thread, and runs {@code whileHeld} between holding and unwinding them.
   *
   * @return null if the JVM is fit for another life, or else the reason for doubt
   */
  public String kill(Runnable whileHeld) {
    synchronized (gate) {
      synchronized (MEMBERS) {
        killing = true;
        dead = true;
      }
      await(true);
      whileHeld.run();
    }
    if (doubt == null) {
      await(false);
    }
    if (doubt == null) {
      synchronized (MEMBERS) {
        MEMBERS.values().removeIf(member -> member.life == this);
        killing = false;
      }
    }
    return doubt;
  }

  /** Interrupts the threads until each has ended, or is {@code held} by some monitor. */
  private void await(boolean held) {
    long start = System.nanoTime();
    for (long pause = 50_000; ; pause = Math.min(2 * pause, 5_000_000)) {
      Thread straggler = null;
      for (Member member : members()) {
        Thread thread = member.thread;
        boolean stopped = held && thread.getState() == Thread.State.BLOCKED;
        if (thread.isAlive() && !member.parked && !stopped) {
          straggler = thread;
          Interrupts.send(thread);
        }
      }
      if (straggler == null) {
        return;
      }
      if (System.nanoTime() - start > PATIENCE_NANOS) {
        doubt = "thread " + straggler.getName() + " would not stop";
        return;
      }
      LockSupport.parkNanos(pause);
    }
  }

  private List<Member> members() {
    List<Member> own = new ArrayList<>();
    synchronized (MEMBERS) {
      for (Member member : MEMBERS.values()) {
        if (member.life == this) {
          own.add(member);
        }
      }
    }
    return own;
  }

  private Killed stop(Member member) {
    boolean stubborn;
    synchronized (gate) {
      stubborn = ++member.caught > STUBBORN;
      if (stubborn && (++parkedThreads > PARKED_LIMIT || isInsideFramework())) {
        doubt = "thread " + member.thread.getName() + " would not unwind";
      }
    }
    while (stubborn) {
      member.parked = true;
      LockSupport.park();
      Thread.interrupted();
    }
    // If this is caught, the next attempt to block ends at once.
    Interrupts.send(member.thread);
    return new Killed();
  }

  private static Member member() {
    synchronized (MEMBERS) {
      Member member = MEMBERS.get(Thread.currentThread());
      return member == null || member.life == null ? null : member;
    }
  }

  private static boolean servesTheJdk(Thread thread) {
    return (thread instanceof ForkJoinWorkerThread worker
            && worker.getPool() == ForkJoinPool.commonPool())
        || thread.getName().equals("CompletableFutureDelayScheduler");
  }

  /**
   * A class whose initialiser throws is lost for good, so those that outlive the app may finish.
   */
  private static boolean isInitialisingSharedClass() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>") && !isOfApp(frame)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the thread could hold one of the framework's locks. A message loop holds none. */
  private static boolean isInsideFramework() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName();
      boolean loop = name.startsWith("android.os.") || frame.getMethodName().equals("main");
      if (!isOfApp(frame) && !loop && name.matches("(com\\.)?android\\..*")) {
        return true;
      }
    }
    return false;
  }

  /** Whether a frame is of a class that the app's class loader defined. */
  public static boolean isOfApp(StackTraceElement frame) {
    String name = frame.getClassName();
    return frame.getClassLoaderName() == null
        && frame.getModuleName() == null
        && !name.startsWith("reprise.simulator.")
        && !name.startsWith("jdk.");
  }

  /** Interrupts a thread without running the app's override of {@code interrupt}. */
  private static final class Interrupts {
    private static final MethodHandle INTERRUPT = find();

    static void send(Thread thread) {
      try {
        INTERRUPT.invokeExact(thread);
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }

    private static MethodHandle find() {
      try {
        return MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
            .findSpecial(
                Thread.class, "interrupt", MethodType.methodType(void.class), Thread.class);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
