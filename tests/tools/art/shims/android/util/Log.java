package android.util;

import java.io.PrintWriter;
import java.io.StringWriter;

/** Host stand-in that writes to standard error. */
public class Log {
  public static final int VERBOSE = 2, DEBUG = 3, INFO = 4, WARN = 5, ERROR = 6, ASSERT = 7;

  public static int v(String tag, String msg) {
    return println(VERBOSE, tag, msg);
  }

  public static int d(String tag, String msg) {
    return println(DEBUG, tag, msg);
  }

  public static int i(String tag, String msg) {
    return println(INFO, tag, msg);
  }

  public static int w(String tag, String msg) {
    return println(WARN, tag, msg);
  }

  public static int e(String tag, String msg) {
    return println(ERROR, tag, msg);
  }

  public static int wtf(String tag, String msg) {
    return println(ASSERT, tag, msg);
  }

  public static int v(String tag, String msg, Throwable t) {
    return v(tag, with(msg, t));
  }

  public static int d(String tag, String msg, Throwable t) {
    return d(tag, with(msg, t));
  }

  public static int i(String tag, String msg, Throwable t) {
    return i(tag, with(msg, t));
  }

  public static int w(String tag, String msg, Throwable t) {
    return w(tag, with(msg, t));
  }

  public static int e(String tag, String msg, Throwable t) {
    return e(tag, with(msg, t));
  }

  public static int wtf(String tag, String msg, Throwable t) {
    return wtf(tag, with(msg, t));
  }

  public static int w(String tag, Throwable t) {
    return w(tag, getStackTraceString(t));
  }

  public static boolean isLoggable(String tag, int level) {
    return level >= INFO;
  }

  public static int println(int priority, String tag, String msg) {
    System.err.println("??VDIWEF".charAt(priority) + "/" + tag + ": " + msg);
    return msg.length();
  }

  public static String getStackTraceString(Throwable t) {
    StringWriter text = new StringWriter();
    if (t != null) t.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  private static String with(String msg, Throwable t) {
    return msg + "\n" + getStackTraceString(t);
  }
}
