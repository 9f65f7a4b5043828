package reprise.runtime;

import android.os.Handler;
import android.os.Looper;
import android.os.Message;
import android.os.MessageQueue;
import android.os.SystemClock;
import java.lang.reflect.Method;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The runtime's own loop around a looper's queue, entered from a message that never returns.
 *
 * <p>It sees every message, the framework's too, and makes a task of each. Input and vsync arrive
 * inside the queue's {@code next()}, outside any message. A task that begins there stays open until
 * this loop next has control, since nothing else says when the framework has finished with it.
 */
final class Loop {
  static final Name MAIN = Name.described("main");

  private static final Name BOOT = Name.described("boot");

  private static final IdentityTable<Loop> BY_LOOPER = new IdentityTable<>();
  private static final ConcurrentHashMap<Long, Loop> RUNNING = new ConcurrentHashMap<>();
  private static final int ENTRY_PATIENCE_MS = 2000;
  private static final Runnable NOTHING = () -> {};

  static Loop main;

  final Name name;
  final Frames frames = new Frames(this);
  final IdleHandlers idleHandlers = new IdleHandlers(this);
  volatile Strand strand;

  /** Carries the runtime's own work, which is no part of the schedule. */
  final Handler ticks;

  private MessageQueue queue;
  private volatile Follower follower;
  private Task open;
  private boolean adopted;

  private Loop(Looper looper, Name name) {
    this.name = name;
    ticks = new Handler(looper);
  }

  /** The app's start is the boot task. It lasts until the loop is entered. */
  static void adoptMain() {
    main = BY_LOOPER.putIfAbsent(Looper.getMainLooper(), new Loop(Looper.getMainLooper(), MAIN));
    main.queue = Looper.myQueue();
    main.attach();
    Step head = Session.plan == null ? null : Turnstile.head();
    Step step = head != null && head.kind == Kind.BOOT ? head : null;
    Schedule.begin(main.strand, Kind.BOOT, BOOT, step, null);
    adopt(Looper.getMainLooper());
  }

  /** Takes over a looper, ahead of whatever the caller sends to it next. */
  static Loop adopt(Looper looper) {
    Loop loop = BY_LOOPER.get(looper);
    if (loop == null) {
      Name thread = Names.of(looper.getThread());
      Name name = thread != null ? thread : Name.described(looper.getThread().getName());
      loop = BY_LOOPER.putIfAbsent(looper, new Loop(looper, name));
    }
    synchronized (loop) {
      if (!loop.adopted) {
        loop.adopted = true;
        loop.prepare(looper);
      }
    }
    return loop;
  }

  private void prepare(Looper looper) {
    queue = Hidden.queueOf(looper);
    if (Session.plan != null && name != Name.UNORDERED) {
      follower = new Follower(this, new PendingQueue(queue));
    }
    if (name != Name.UNORDERED) {
      ticks.postAtFrontOfQueue(this::enter);
    }
  }

  private void attach() {
    strand = Strand.current();
    strand.loop = this;
    Hidden.replaceIdleHandlers(queue, idleHandlers);
    RUNNING.put(name.id, this);
  }

  /** Runs until the looper quits. Whatever task the thread was in pauses for that long. */
  void enter() {
    if (strand == null) {
      attach();
    } else if (strand.task != null && strand.task.kind == Kind.BOOT) {
      Schedule.end(strand);
    }
    Task outer = strand.task;
    Task paused = outer != null && outer.isScheduled() ? outer : null;
    Step resume = paused == null ? null : Schedule.pause(strand, paused);
    strand.task = null;
    try {
      run();
    } finally {
      closeOpen();
      strand.task = outer;
      if (this != main) {
        strand.loop = null;
        RUNNING.remove(name.id);
      }
      if (paused != null) {
        boolean inTurn = resume != null && Turnstile.await(strand, resume);
        Schedule.resume(strand, paused, inTurn ? resume : null, 0, 0);
      }
    }
  }

  private void run() {
    Method next = Hidden.next();
    boolean clearsInterrupts = Hidden.looperClearsInterrupts();
    while (true) {
      if (clearsInterrupts) {
        Thread.interrupted();
      }
      if (this == main && Session.running) {
        quietly(Windows.WATCH);
      }
      if (follower != null && follower.serve()) {
        continue;
      }
      if (this == main && Haste.takeFrame()) {
        frames.now();
        continue;
      }
      frames.releaseAnimationClock();
      Message message = (Message) Hidden.call(next, queue);
      closeOpen();
      if (message == null) {
        break;
      }
      if (message.getCallback() instanceof Calls.Input) {
        message.getCallback().run();
      } else if (message.getTarget() == ticks) {
        quietly(message.getCallback());
      } else {
        receive(message);
      }
    }
    while (follower != null && Session.running && Session.plan.expectsMoreOn(name.id)) {
      if (!follower.serve()) {
        strand.doze(2);
      }
    }
  }

  private void receive(Message message) {
    Name sent = MessageNames.of(message);
    if (follower == null || !follower.holds(message, sent)) {
      dispatch(message, sent, null);
    }
  }

  void dispatch(Message message, Name sent, Step step) {
    if (!Session.running) {
      message.getTarget().dispatchMessage(message);
    } else if (sent == MessageNames.FRAME) {
      frames.live(message);
    } else if (sent == MessageNames.COURIER || sent == Name.UNORDERED) {
      dispatchUnordered(message);
    } else {
      if (sent == ScrollBarFade.MESSAGE) {
        Runnable cache = message.getCallback();
        quietly(() -> ScrollBarFade.install(cache));
      }
      Kind kind = MessageNames.isApps(sent) ? Kind.APP_MESSAGE : Kind.FRAMEWORK_MESSAGE;
      Object payload = step == null ? null : step.payload;
      if ((step == null || !Session.isStrict()) && sent == WindowFocus.MESSAGE) {
        Struct change = WindowFocus.describe(message);
        payload = change;
        // A change that arrives from now on sends a message of its own.
        message = change == null ? Message.obtain(ticks) : message;
      }
      Task task = Schedule.begin(strand, kind, sent, step, payload);
      boolean returned = false;
      try {
        if (SystemJobs.isJobMessage(sent)) {
          SystemJobs.dispatch(message);
        } else {
          message.getTarget().dispatchMessage(message);
        }
        returned = true;
      } finally {
        strand.ranAppCode |= !returned;
        // An upcall ends the message that carries it.
        if (task.endedAt == Long.MAX_VALUE) {
          Schedule.end(strand);
        }
        closeOpen();
      }
    }
  }

  private void dispatchUnordered(Message message) {
    if (this == main) {
      quietly(Typing.WATCH);
    }
    strand.muted++;
    try {
      message.getTarget().dispatchMessage(message);
    } finally {
      closeOpen();
      strand.muted--;
    }
  }

  /** Runs work of the runtime's own. The app never sees it fail. */
  void quietly(Runnable work) {
    strand.muted++;
    try {
      work.run();
    } catch (RuntimeException | LinkageError failure) {
      Session.fault(failure);
    } finally {
      strand.muted--;
    }
  }

  /** Whether what happens on this thread now comes from outside any ordered message. */
  boolean isBetweenMessages() {
    return Strand.current() == strand && (strand.task == null || strand.task == open);
  }

  /** Begins a task that stays open. App code that ran just before only led up to it. */
  void open(Kind kind, Name task, Object payload) {
    if (open != null && open.kind == Kind.FRAMEWORK_MESSAGE) {
      open = null;
      Schedule.end(strand, Schedule.CARRIER);
    }
    closeOpen();
    open = Schedule.begin(strand, kind, task, null, payload);
    tick(NOTHING, 0);
  }

  /** The framework called the app straight from a native event that no channel records. */
  void openUnexplained() {
    String called = Crashes.firstAppFrame(new Throwable());
    Name unexplained = Name.described("unrecorded event that called " + called);
    open = Schedule.begin(strand, Kind.FRAMEWORK_MESSAGE, unexplained, null, null);
    tick(NOTHING, 0);
  }

  void closeOpen() {
    Task task = open;
    open = null;
    if (task != null && task.endedAt == Long.MAX_VALUE) {
      Schedule.end(strand);
    }
  }

  /** From any thread: runs work on this looper, even past a barrier. */
  void tick(Runnable work, long delayMillis) {
    Message message = Hidden.asynchronous(Message.obtain(ticks, work));
    ticks.sendMessageAtTime(message, SystemClock.uptimeMillis() + delayMillis);
  }

  /** As {@link #tick}, in place of any tick of the same work that is still to come. */
  void retick(Runnable work, long delayMillis) {
    ticks.removeCallbacks(work);
    tick(work, delayMillis);
  }

  /** Whether a message is due. A tick overtakes those that wait behind a layout's barrier. */
  boolean hasDueMessage() {
    long now = SystemClock.uptimeMillis();
    synchronized (queue) {
      for (Message message : Hidden.messages(queue)) {
        if (message.getWhen() <= now && !message.isAsynchronous()) {
          return true;
        }
      }
    }
    return false;
  }

  /** Makes what is due within this many milliseconds due now. Returns the time gained. */
  long bringForward(long millis) {
    return new PendingQueue(queue).bringForward(millis, ticks);
  }

  /** From any thread: the next step of the plan is this looper's. */
  static void wake(long name) {
    Loop loop = RUNNING.get(name);
    if (loop != null && loop.follower != null && loop.strand != Strand.current()) {
      loop.follower.wake();
    }
  }

  /** A message that is not due yet does not wake the looper, although its turn may have come. */
  void noteSent() {
    Step head = follower == null ? null : Turnstile.head();
    if (head != null && head.startsOn(name.id)) {
      wake(name.id);
    }
  }

  /** Runs a removal from another thread, or a quit. */
  void spare(Runnable removal, Removal terms, boolean quitting) {
    if (follower == null || !(quitting || Session.isStrict())) {
      removal.run();
      return;
    }
    if (quitting) {
      awaitEntry();
    }
    follower.spare(removal, terms, quitting);
  }

  /** A quit would remove the message by which the loop is entered. */
  private void awaitEntry() {
    boolean elsewhere = Looper.myLooper() != ticks.getLooper();
    for (int waited = 0; elsewhere && strand == null && waited < ENTRY_PATIENCE_MS; waited++) {
      SystemClock.sleep(1);
    }
  }

  /** A message of the app's that the plan lacks and that was due by the given time, or null. */
  static Name overdue(long uptimeMillis) {
    for (Loop loop : RUNNING.values()) {
      Name name = loop.follower.overdue(uptimeMillis);
      if (name != null) {
        return name;
      }
    }
    return null;
  }
}
