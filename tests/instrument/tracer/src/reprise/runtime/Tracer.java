package reprise.runtime;

import java.util.concurrent.locks.Lock;

/** The hooks that shapes.spec names. */
public final class Tracer {
  private Tracer() {}

  public static int enter(int site, Object self) {
    Hooks.say("enter", site, self);
    return 2;
  }

  public static int enterWith(int site, Object self, long wide, Object text) {
    Hooks.say("enterWith", site, self, wide, text);
    return 3;
  }

  public static void created(int site, Object created) {
    Hooks.say("created", site, created);
  }

  public static void lock(int site, Lock lock) {
    Hooks.say("lock", site, lock);
    lock.lock();
  }

  public static void sleep(long millis) {
    Hooks.say("sleep", millis);
  }

  public static Object trim(String text) {
    Hooks.say("trim", text);
    return text.trim();
  }

  public static void missing(Object receiver) {
    Hooks.say("missing", receiver);
  }

  public static boolean isShared(Object receiver) {
    return receiver instanceof java.util.Vector;
  }
}
