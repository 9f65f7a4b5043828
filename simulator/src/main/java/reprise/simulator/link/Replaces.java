package reprise.simulator.link;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes public static methods the bodies of a framework class's methods of the same name.
 *
 * <p>A replacement declares the receiver, if there is one, and then as many of the leading
 * parameters as it needs, so one replacement serves every API level. {@code Object} stands for any
 * reference. The names {@code constructor} and {@code staticInitializer} stand for {@code <init>}
 * and {@code <clinit>}. On a method, the annotation overrides that of its class.
 */
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Replaces {
  /** The framework classes, by binary name. Those that an API level lacks are ignored. */
  String[] value();
}
