package reprise.simulator.link;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Sends the framework's calls to a JDK class to public static methods of the same name, for members
 * that only Android's {@code java.*} has. The parameters are the receiver, if any, and the rest.
 */
@Retention(RetentionPolicy.CLASS)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface Redirects {
  /** The JDK classes, by binary name. */
  String[] value();
}
