package reprise.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The form of an exception.
 *
 * <p>It keeps its recorded stack, so one that the app does not catch is the same crash on replay,
 * although the callee never ran.
 */
final class Failures {
  static final String TYPE = "Throwable";

  private static final int MOST_FRAMES = 128;
  private static final int MOST_CAUSES = 8;

  private Failures() {}

  /** Never fails: fields that have no form are left out, and so are distant causes. */
  static Struct toValue(Throwable failure, int depth) {
    Struct struct = new Struct(TYPE).with("class", failure.getClass().getName());
    struct.with("message", Hidden.detailOf(failure));
    List<Object> frames = new ArrayList<>();
    for (StackTraceElement frame : failure.getStackTrace()) {
      if (frames.size() < MOST_FRAMES) {
        frames.add(
            Arrays.<Object>asList(
                frame.getClassName(),
                frame.getMethodName(),
                frame.getFileName(),
                frame.getLineNumber()));
      }
    }
    struct.with("frames", frames);
    if (failure.getCause() != null && depth < MOST_CAUSES) {
      struct.with("cause", toValue(failure.getCause(), depth + 1));
    }
    try {
      return struct.with("fields", PlainData.fieldsOf(failure, depth + 1));
    } catch (Forms.Unknown | RuntimeException | LinkageError more) {
      return struct;
    }
  }

  static Throwable toThrowable(Struct struct) {
    Class<? extends Throwable> type = Forms.named(struct.text("class")).asSubclass(Throwable.class);
    for (Class<?> each = type; each != Throwable.class; each = each.getSuperclass()) {
      if (PlainData.ownsResource(each)) {
        throw new IllegalArgumentException("cannot rebuild a " + type.getName());
      }
    }
    List<?> recorded = struct.list("frames");
    StackTraceElement[] frames = new StackTraceElement[recorded.size()];
    for (int i = 0; i < frames.length; i++) {
      List<?> frame = (List<?>) recorded.get(i);
      int line = ((Number) frame.get(3)).intValue();
      frames[i] =
          new StackTraceElement(
              (String) frame.get(0), (String) frame.get(1), (String) frame.get(2), line);
    }
    Struct cause = (Struct) struct.get("cause");
    Throwable failure =
        Hidden.throwable(
            type, struct.text("message"), cause == null ? null : toThrowable(cause), frames);
    Struct fields = (Struct) struct.get("fields");
    return fields == null ? failure : PlainData.withFields(failure, fields);
  }
}
