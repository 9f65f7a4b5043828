package reprise.runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A value that stays in the mapped plan until it is needed.
 *
 * <p>A minute of camera frames is several times the heap that Android allows an app.
 */
final class Deferred {
  private static final int LARGE = 256;

  private final ByteBuffer plan;
  private final int position;

  private Deferred(ByteBuffer plan) {
    this.plan = plan;
    position = plan.position();
  }

  /** The value that ends a record of this length, or a promise of it. */
  static Object ifLarge(ByteBuffer plan, int length) {
    return length < LARGE ? Decoder.value(plan) : new Deferred(plan);
  }

  static Object always(ByteBuffer plan) {
    return new Deferred(plan);
  }

  static Object resolve(Object value) {
    if (!(value instanceof Deferred)) {
      return value;
    }
    ByteBuffer in = ((Deferred) value).plan.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    in.position(((Deferred) value).position);
    return Decoder.value(in);
  }
}
