package reprise.runtime;

import java.lang.reflect.Array;

/**
 * What the path probes call. {@link PathLog} keeps what they say.
 *
 * <p>A method keeps its depth in a register and names it whenever control comes back to it, so an
 * exception that unwinds any number of frames needs no probe of its own.
 */
public final class Paths {
  private Paths() {}

  /** Returns the depth of this call, or zero if nothing is being logged. */
  public static int enter(int method) {
    PathLog log = PathLog.current;
    return log == null ? 0 : log.enter(method);
  }

  public static void leave(int depth) {
    PathLog log = PathLog.current;
    if (log != null) {
      log.leave(depth);
    }
  }

  /** A call has returned. */
  public static void back(int depth) {
    PathLog log = PathLog.current;
    if (log != null) {
      log.regain(PathLog.BACK, depth, 0);
    }
  }

  public static void caught(int depth, int address) {
    PathLog log = PathLog.current;
    if (log != null) {
      log.regain(PathLog.CAUGHT, depth, address);
    }
  }

  public static void fell() {
    note(PathLog.FELL, 0);
  }

  public static void jumped() {
    note(PathLog.JUMPED, 0);
  }

  public static void value(int value) {
    note(PathLog.INT, value);
  }

  public static void value(long value) {
    note(PathLog.LONG, value);
  }

  public static void value(float value) {
    value(Float.floatToRawIntBits(value));
  }

  public static void value(double value) {
    value(Double.doubleToRawLongBits(value));
  }

  public static void value(Object value) {
    PathLog log = PathLog.current;
    if (log != null) {
      log.object(value);
    }
  }

  /** An element of an int, float, long or double array is about to be read, unless that throws. */
  public static void element(Object array, int index) {
    if (PathLog.current != null && array != null && index >= 0 && index < Array.getLength(array)) {
      note(PathLog.LONG, bits(array, index));
    }
  }

  /** An element of a primitive array, sign-extended. */
  static long bits(Object array, int index) {
    if (array instanceof int[]) {
      return ((int[]) array)[index];
    } else if (array instanceof float[]) {
      return Float.floatToRawIntBits(((float[]) array)[index]);
    } else if (array instanceof double[]) {
      return Double.doubleToRawLongBits(((double[]) array)[index]);
    } else if (array instanceof boolean[]) {
      return ((boolean[]) array)[index] ? 1 : 0;
    }
    return Array.getLong(array, index);
  }

  private static void note(int tag, long value) {
    PathLog log = PathLog.current;
    if (log != null) {
      log.note(tag, value);
    }
  }
}
