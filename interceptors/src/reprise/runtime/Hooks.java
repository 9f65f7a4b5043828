package reprise.runtime;

/**
 * What rewritten code calls, apart from the hooks that specs name. Without a run in progress each
 * returns at once.
 */
public final class Hooks {
  /** From {@link #before}: make the real call. */
  public static final Object LIVE = new Object();

  /** Static fields have no owner to be ordered on, so they share this one. */
  private static final Object STATICS = new Object();

  private Hooks() {}

  /** The first code of the app's process. */
  public static void boot() {
    Session.boot();
  }

  /** The framework may have called into the app. */
  public static void entered() {
    if (Session.running) {
      Strand.current().enterAppCode();
    }
  }

  public static void initialising(int site) {
    if (Session.running) {
      Name name = new Name(Name.mix(1, site), 0, site, 0, "class initialiser");
      Strand.current().push(Task.unscheduled(Kind.INITIALISER, name));
    }
  }

  public static void initialised() {
    if (Session.running) {
      Strand strand = Strand.current();
      if (strand.task != null && strand.task.kind == Kind.INITIALISER) {
        strand.pop();
      }
    }
  }

  public static void locking(Object monitor) {
    if (Session.running && monitor != null) {
      Orders.acquiring(monitor);
    }
  }

  public static void locked(Object monitor) {
    if (Session.running) {
      Orders.acquired(monitor);
    }
  }

  public static void accessing(Object owner) {
    if (Session.running) {
      Orders.enter(owner);
    }
  }

  public static void accessingStatic() {
    accessing(STATICS);
  }

  public static void accessed() {
    if (Session.began) {
      Orders.exit();
    }
  }

  /** Returns the recorded result of a downcall, throws its exception, or returns {@link #LIVE}. */
  public static Object before(int site, String shape, Object[] args) throws Throwable {
    Object result = Session.began ? Downcall.before(site, shape, args) : LIVE;
    if (result != LIVE || shape.charAt(0) != 'O' || Reach.isUnlimited()) {
      return result;
    }
    // An outward call is withheld, and returns nothing, false or zero.
    boolean isObject = shape.endsWith(";") || shape.contains("[") || shape.endsWith("V");
    return after(isObject ? null : shape.endsWith("Z") ? (Object) false : (Object) 0);
  }

  /** Returns what the app is to see of a call that was really made. */
  public static Object after(Object result) {
    return Session.began ? Downcall.after(result) : result;
  }

  public static void threw(Throwable failure) {
    if (Session.began) {
      Downcall.threw(failure);
    }
  }

  /** Returns a token for {@link #leave}, or a negative number if the callback must not run. */
  public static int upcall(Object listener, String method, Object[] args) {
    return Session.running ? Upcalls.enter(listener, method, args) : Jobs.INLINE;
  }

  public static void leave(int token) {
    if (token == Jobs.TASK) {
      Schedule.end(Strand.current());
    } else if (token == Jobs.MUTED) {
      Strand.current().muted--;
    } else if (token == Upcalls.NESTED) {
      Upcalls.leaveNested();
    }
  }
}
