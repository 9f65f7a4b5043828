import android.os.SystemClock;
import android.text.format.DateUtils;
import java.util.Calendar;
import java.util.Locale;
import java.util.TimeZone;

[Clock]
[hook Clocks] static long System.currentTimeMillis();
[hook Clocks] static long System.nanoTime();
[hook Clocks] static long SystemClock.uptimeMillis();
[hook Clocks] static long SystemClock.elapsedRealtime();
[hook Clocks] static long SystemClock.elapsedRealtimeNanos();
[downcall] static long SystemClock.uptimeNanos();
[downcall] static long SystemClock.currentThreadTimeMillis();
[downcall] static long android.os.Process.getElapsedCpuTime();
[downcall] static long android.os.Process.getStartUptimeMillis();
[downcall] static long android.os.Process.getStartElapsedRealtime();
[downcall] long java.io.File.lastModified();

# These read the clock inside the platform.
[created Clocks.date] java.util.Date();
[created Clocks.calendar] java.util.GregorianCalendar();
[created Clocks.calendar] java.util.GregorianCalendar(TimeZone);
[created Clocks.calendar] java.util.GregorianCalendar(Locale);
[created Clocks.calendar] java.util.GregorianCalendar(TimeZone, Locale);
[hook Clocks] static Calendar Calendar.getInstance();
[hook Clocks] static Calendar Calendar.getInstance(TimeZone);
[hook Clocks] static Calendar Calendar.getInstance(Locale);
[hook Clocks] static Calendar Calendar.getInstance(TimeZone, Locale);
[hook Clocks] static Calendar java.util.GregorianCalendar.getInstance();
[hook Clocks] void android.text.format.Time.setToNow();
[hook Chronometers] void android.widget.Chronometer.setBase(long);
[hook Clocks] static CharSequence DateUtils.getRelativeTimeSpanString(long);
[downcall] static boolean DateUtils.isToday(long);
[downcall] static CharSequence DateUtils.getRelativeTimeSpanString(android.content.Context, long);
[downcall] static CharSequence DateUtils.getRelativeTimeSpanString(android.content.Context, long, boolean);
[downcall] static CharSequence DateUtils.getRelativeDateTimeString(...);
[downcall] long java.time.Clock.millis();
[downcall] java.time.Instant java.time.Clock.instant();
[downcall] static * java.time.Instant.now(...);
[downcall] static * java.time.LocalDate.now(...);
[downcall] static * java.time.LocalDateTime.now(...);
[downcall] static * java.time.LocalTime.now(...);
[downcall] static * java.time.OffsetDateTime.now(...);
[downcall] static * java.time.ZonedDateTime.now(...);
[downcall] static * java.time.YearMonth.now(...);
[downcall] static * java.time.Year.now(...);
