package reprise.runtime;

import java.util.ArrayList;
import java.util.List;

/**
 * A runtime that only prints what the generated code tells it, on lines that start with "#".
 *
 * <p>With the property "replay" it also answers downcalls itself and drops callbacks.
 */
public final class Hooks {
  public static final Object LIVE = new Object();
  private static final boolean REPLAY = System.getProperty("replay") != null;

  private Hooks() {}

  static void say(String hook, Object... values) {
    System.out.println("# " + hook + " " + show(values));
  }

  private static String show(Object value) {
    if (value instanceof Object[]) {
      List<String> parts = new ArrayList<>();
      for (Object part : (Object[]) value) {
        parts.add(show(part));
      }
      return parts.toString();
    }
    if (value == null || value instanceof String) {
      return (String) value;
    }
    boolean isBox =
        value
            .getClass()
            .getName()
            .matches("java.lang.(Byte|Short|Integer|Long|Float|Double|Boolean|Character)");
    return value.getClass().getSimpleName() + (isBox ? " " + value : "");
  }

  public static void boot() {
    say("boot");
  }

  public static void entered() {
    say("entered");
  }

  public static void initialising(int site) {
    say("initialising", site);
  }

  public static void initialised() {
    say("initialised");
  }

  public static void locking(Object monitor) {
    say("locking", monitor, Thread.holdsLock(monitor));
  }

  public static void locked(Object monitor) {
    say("locked", monitor, Thread.holdsLock(monitor));
  }

  public static void accessing(Object owner) {
    say("accessing", owner);
  }

  public static void accessingStatic() {
    say("accessingStatic");
  }

  public static void accessed() {
    say("accessed");
  }

  public static Object before(int site, String shape, Object[] args) {
    say("before", site, shape, args);
    return REPLAY && shape.endsWith(":D") ? (Object) 77L : LIVE;
  }

  public static Object after(Object result) {
    say("after", result);
    return result;
  }

  public static void threw(Throwable failure) {
    say("threw", failure);
  }

  public static int upcall(Object listener, String method, Object[] args) {
    say("upcall", listener, method, args);
    return REPLAY ? -1 : 1;
  }

  public static void leave(int token) {
    say("leave", token);
  }
}
