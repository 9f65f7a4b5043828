package reprise.runtime;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The objects that a replay gives the app in place of hardware, such as a sensor or a camera.
 *
 * <p>The platform must never see one. So a call that involves one and has no recorded value, as a
 * call added by a fix has not, is answered here.
 */
final class StandIns {
  private static final IdentityTable<Boolean> ALL = new IdentityTable<>();

  /** By descriptor: the last object that any stand-in returned. */
  private static final Map<String, Object> ANSWERS = new ConcurrentHashMap<>();

  private StandIns() {}

  static <T> T add(T standIn) {
    ALL.put(standIn, true);
    return standIn;
  }

  static boolean is(Object object) {
    return object != null && ALL.get(object) != null;
  }

  static boolean isAmong(Object[] objects) {
    for (Object object : objects) {
      if (is(object)) {
        return true;
      }
    }
    return false;
  }

  static void noteAnswer(Object receiver, String shape, Object result) {
    if (result != null && shape.endsWith(";") && is(receiver)) {
      ANSWERS.put(descriptor(shape), result);
    }
  }

  /** What a call of this shape returns when it succeeds and has nothing to tell. */
  static Object answer(String shape) {
    String descriptor = descriptor(shape);
    if (descriptor.length() > 1) {
      return ANSWERS.get(descriptor);
    }
    return descriptor.equals("Z") ? (Object) true : descriptor.equals("C") ? (Object) '\0' : 0;
  }

  private static String descriptor(String shape) {
    return shape.substring(shape.indexOf(':') + 1);
  }
}
