package reprise.runtime;

import android.os.SystemClock;
import android.text.format.DateUtils;
import java.util.Calendar;
import java.util.Date;
import java.util.Locale;
import java.util.TimeZone;

/**
 * The clocks that the app reads.
 *
 * <p>A reading comes from the plan if it has one. Otherwise it is the real clock, moved forward so
 * that it is never behind a reading that the app has already seen.
 */
@SuppressWarnings("deprecation")
public final class Clocks {
  private static final Clock UPTIME = new Clock();
  private static final Clock NANOS = new Clock();
  private static final Clock ELAPSED = new Clock();
  private static final Clock ELAPSED_NANOS = new Clock();
  private static final Clock WALL = new Clock();

  private Clocks() {}

  private static final class Clock {
    private volatile long offset;
    private volatile boolean set;

    long read(int site, long real) {
      long value = Values.integer(site, real + offset);
      if (Session.plan != null && value != real + offset) {
        reach(value, real);
      }
      return value;
    }

    void reach(long value, long real) {
      if (!set || Session.isStrict() || value - real > offset) {
        offset = value - real;
        set = true;
      }
    }
  }

  /** The run's own uptime, in nanoseconds. */
  static long now() {
    return nowMillis() * 1_000_000;
  }

  /** Whether the run skips time, so that its clocks are not the device's. */
  static boolean areOwn() {
    return Haste.on || Session.mode.followsSchedule();
  }

  /** When a step, or live work, takes place. A guided run may get there later than planned. */
  static long timeOf(Step step) {
    if (step == null) {
      return now();
    }
    return Session.mode == Mode.GUIDED && UPTIME.set ? Math.max(step.time, now()) : step.time;
  }

  static long nowMillis() {
    return SystemClock.uptimeMillis() + UPTIME.offset;
  }

  static long wallNow() {
    return System.currentTimeMillis() + WALL.offset;
  }

  /** The real uptime at which the run's own uptime is the given one. */
  static long toReal(long uptimeMillis) {
    return Math.max(1, uptimeMillis - UPTIME.offset);
  }

  /** A step with this time has passed: idle time before it is skipped. */
  static void reach(long uptimeNanos) {
    if (Session.mode.followsSchedule()) {
      UPTIME.reach(uptimeNanos / 1_000_000, SystemClock.uptimeMillis());
    }
  }

  /** Moves on every clock but the wall's, which a later life would find to have gone back. */
  static void skip(long millis) {
    UPTIME.offset += millis;
    ELAPSED.offset += millis;
    NANOS.offset += millis * 1_000_000;
    ELAPSED_NANOS.offset += millis * 1_000_000;
  }

  public static long uptimeMillis(int site) {
    return UPTIME.read(site, SystemClock.uptimeMillis());
  }

  public static long nanoTime(int site) {
    return NANOS.read(site, System.nanoTime());
  }

  public static long elapsedRealtime(int site) {
    return ELAPSED.read(site, SystemClock.elapsedRealtime());
  }

  public static long elapsedRealtimeNanos(int site) {
    return ELAPSED_NANOS.read(site, SystemClock.elapsedRealtimeNanos());
  }

  public static long currentTimeMillis(int site) {
    return WALL.read(site, System.currentTimeMillis());
  }

  public static void date(int site, Object date) {
    ((Date) date).setTime(currentTimeMillis(site));
  }

  public static void calendar(int site, Object calendar) {
    ((Calendar) calendar).setTimeInMillis(currentTimeMillis(site));
  }

  public static Calendar getInstance(int site) {
    return setNow(site, Calendar.getInstance());
  }

  public static Calendar getInstance(int site, TimeZone zone) {
    return setNow(site, Calendar.getInstance(zone));
  }

  public static Calendar getInstance(int site, Locale locale) {
    return setNow(site, Calendar.getInstance(locale));
  }

  public static Calendar getInstance(int site, TimeZone zone, Locale locale) {
    return setNow(site, Calendar.getInstance(zone, locale));
  }

  private static Calendar setNow(int site, Calendar calendar) {
    calendar(site, calendar);
    return calendar;
  }

  public static void setToNow(int site, android.text.format.Time time) {
    time.set(currentTimeMillis(site));
  }

  public static CharSequence getRelativeTimeSpanString(int site, long time) {
    return DateUtils.getRelativeTimeSpanString(
        time, currentTimeMillis(site), DateUtils.MINUTE_IN_MILLIS);
  }
}
