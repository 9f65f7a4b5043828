package reprise.runtime;

import android.os.Message;
import android.os.SystemClock;

/** Follows the plan on one looper: holds what comes early, and runs what has the turn. */
final class Follower {
  /** How long a strict run waits for a message that ran no app code, before doing without. */
  private static final long SILENT_PATIENCE_MS = 30;

  private static final long SYSTEM_PATIENCE_MS = 2000;

  /** How long the queue gets to fall idle by itself. */
  private static final long IDLE_REPORT_MS = 25;

  private final Loop loop;
  private final PendingQueue pending;
  private final Runnable poll = () -> polled = true;
  private final Runnable woken = () -> polled = true;

  /** Whether the queue has been run up to the present since the last step was served. */
  private boolean polled;

  /** Silent messages that have failed to come once, and are not waited for as long again. */
  private final java.util.Set<Long> absent = new java.util.HashSet<>();

  /** What other threads have removed since the looper last had no message in hand. */
  private final java.util.List<Removal> removals = new java.util.ArrayList<>();

  private volatile boolean quit;
  private Step awaited;
  private long awaitedSince;

  Follower(Loop loop, PendingQueue pending) {
    this.loop = loop;
    this.pending = pending;
  }

  /** Whether a message that has just fallen due is kept back, rather than run now. */
  boolean holds(Message message, Name name) {
    if (Session.isStrict() && (name == MessageNames.FRAME || name == WindowFocus.MESSAGE)) {
      // Dropped: a strict run makes its own.
      return true;
    }
    if (mustWait(name) || lifecycleBefore(name) != null) {
      synchronized (pending) {
        if (!wasCancelled(message, name)) {
          pending.hold(message);
        }
      }
      return true;
    }
    Watchdog.noteLate(name);
    return false;
  }

  /** A removal that came just after the looper took a message has missed it. */
  private boolean wasCancelled(Message message, Name name) {
    for (Removal removal : removals) {
      if (removal.covers(message, name)) {
        return Session.plan.upcoming(name.id) == null;
      }
    }
    return false;
  }

  /** In a guided run, the held transaction that this one, if it is one, must not overtake. */
  private Name lifecycleBefore(Name name) {
    boolean ordered = Session.mode == Mode.GUIDED && MessageNames.isLifecycle(name);
    return ordered ? pending.firstHeld(MessageNames::isLifecycle) : null;
  }

  private boolean mayRunHeld(Name name) {
    Name first = lifecycleBefore(name);
    return !mustWait(name) && (first == null || first == name);
  }

  private boolean mustWait(Name name) {
    if (name == MessageNames.COURIER || name == MessageNames.FRAME || name == Name.UNORDERED) {
      return false;
    }
    if (!Session.running) {
      return true;
    }
    Step upcoming = Session.plan.upcoming(name.id);
    if (Session.isStrict()) {
      // The rest are timers that were cancelled in time when recorded.
      return upcoming != null || !MessageNames.isFromSystem(name) || isPastTheEnd(name);
    }
    if (Session.mode != Mode.GUIDED) {
      return false;
    }
    if (MessageNames.isApps(name) || MessageNames.isFromOtherComponent(name)) {
      return upcoming != null;
    }
    Step head = Turnstile.head();
    boolean soon = upcoming != null && head != null && upcoming.inputsBefore == head.inputsBefore;
    return soon || (Touches.isDown() && MessageNames.isGestureTimer(name));
  }

  /** A process that ends itself leaves the system's last transactions unanswered. */
  private static boolean isPastTheEnd(Name name) {
    boolean callsApp = MessageNames.isLifecycle(name) || name.text.startsWith("android.app.");
    return callsApp && Session.plan.upcoming(Checkpoints.NAME.id) == null;
  }

  /** Runs one thing if any is ready. Otherwise the loop is to wait in its queue. */
  boolean serve() {
    synchronized (pending) {
      removals.clear();
    }
    if (!Session.running) {
      return false;
    }
    if (Session.mode == Mode.GUIDED && runHeld(this::mayRunHeld)) {
      return true;
    }
    Step head = Turnstile.head();
    if (head == null || !head.startsOn(loop.name.id)) {
      return false;
    }
    // The framework's workers get their messages from the main thread, which may just be slow.
    if (head != awaited || (loop != Loop.main && head.script.silent && Loop.main.strand.isBusy())) {
      awaited = head;
      awaitedSince = SystemClock.uptimeMillis();
    }
    long early = Turnstile.earlyBy(head);
    // Outside a strict run, live messages that are already due go first.
    if (early > 0 || !(Session.isStrict() || polled || quit)) {
      pollIn(early);
      return false;
    }
    polled = false;
    long waited = SystemClock.uptimeMillis() - awaitedSince;
    if (hurriesSystem(head, waited) || deliver(head, waited) || doWithout(head, waited)) {
      return true;
    }
    pollIn(Math.min(1 + waited / 8, 20));
    return false;
  }

  /** A run that skips time may meet an animation that had ended by now when it was recorded. */
  private boolean hurriesSystem(Step step, long waited) {
    if (loop != Loop.main || waited < IDLE_REPORT_MS) {
      return false;
    }
    boolean needsRest =
        step.kind == Kind.CHECKPOINT
            || MessageNames.systemDelay(Session.plan.names.get(step.name)) > 0;
    return needsRest && !loop.hasDueMessage() && loop.idleHandlers.reportIdle();
  }

  private boolean deliver(Step step, long waited) {
    switch (step.kind) {
      case FRAME:
        return loop.frames.replay(step);
      case IDLE_HANDLER:
        return loop.idleHandlers.replay(step);
      case INPUT:
        return Control.isDeviceReady() && Inputs.deliver(step, waited);
      case UPCALL:
        return Upcalls.deliver(loop.strand, step);
      case CHECKPOINT:
        return Checkpoints.replay(step, waited);
      case EXTERNAL:
        return Control.replayExternal(step);
      default:
        return deliverMessage(step);
    }
  }

  private boolean deliverMessage(Step step) {
    boolean focus = Session.isStrict() && step.name == WindowFocus.MESSAGE.id;
    Message message =
        focus ? WindowFocus.rebuild((Struct) step.payload, loop.ticks) : pending.take(step.name);
    if (message != null) {
      loop.dispatch(message, focus ? WindowFocus.MESSAGE : MessageNames.of(message), step);
    }
    return message != null;
  }

  private boolean doWithout(Step step, long waited) {
    Name name = Session.plan.names.get(step.name);
    boolean system = name != null && MessageNames.isFromSystem(name);
    boolean patient = system && !absent.contains(step.name);
    long patience = patient ? SYSTEM_PATIENCE_MS : SILENT_PATIENCE_MS;
    patience += Session.isStrict() ? MessageNames.systemDelay(name) : 0;
    if (step.script.silent && waited > patience) {
      absent.add(step.name);
      Turnstile.skip(step);
      return true;
    }
    boolean isAwaited = !step.isStimulus() && step.kind != Kind.CHECKPOINT;
    if (isAwaited && loop == Loop.main && Haste.despairs(waited)) {
      Watchdog.giveUp(step, Session.plan.describe(step) + " was cancelled or never posted");
      return true;
    }
    // The system may be waiting for the answer to a message that is held for a later turn.
    return system && waited > SYSTEM_PATIENCE_MS && runHeld(this::isSilentAndFromSystem);
  }

  private boolean isSilentAndFromSystem(Name name) {
    Step upcoming = Session.plan.upcoming(name.id);
    return MessageNames.isFromSystem(name) && (upcoming == null || upcoming.script.silent);
  }

  private boolean runHeld(PendingQueue.Choice choice) {
    Message message = pending.takeHeld(choice);
    if (message != null) {
      loop.dispatch(message, MessageNames.of(message), null);
    }
    return message != null;
  }

  private void pollIn(long millis) {
    if (!quit) {
      loop.retick(poll, millis);
    }
  }

  /** From any thread. */
  void wake() {
    if (!quit) {
      loop.retick(woken, 0);
    }
  }

  void spare(Runnable removal, Removal terms, boolean quitting) {
    quit |= quitting;
    synchronized (pending) {
      pending.surviving(removal, quitting, name -> Session.plan.upcoming(name.id) != null);
      if (terms != null) {
        terms.noteMade();
        removals.add(terms);
      }
    }
  }

  Name overdue(long uptimeMillis) {
    return pending.find(
        name ->
            MessageNames.isApps(name)
                && name.due < uptimeMillis
                && Session.plan.upcoming(name.id) == null);
  }
}
