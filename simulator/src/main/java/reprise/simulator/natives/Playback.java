package reprise.simulator.natives;

import android.media.MediaPlayer;
import android.media.PlaybackParams;
import android.os.Handler;
import android.os.SystemClock;
import java.util.Map;
import java.util.WeakHashMap;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/**
 * A media player with no decoder: any source is one second of silence, with the usual callbacks.
 */
@Replaces("android.media.MediaPlayer")
public final class Playback {
  private static final int DURATION_MILLIS = 1000;

  // The native player's event codes.
  private static final int PREPARED = 1;
  private static final int COMPLETE = 2;
  private static final int SEEK_COMPLETE = 4;

  private static final Map<Object, Playback> PLAYERS = new WeakHashMap<>();

  private boolean playing;
  private boolean looping;
  private long position;
  private long since;

  private Playback() {}

  public static void native_setup(MediaPlayer player) {
    Members.set(player, "mNativeContext", 1L);
  }

  public static void _prepare(MediaPlayer player) {
    post(player, PREPARED, 0);
  }

  public static void _prepareAsync(MediaPlayer player) {
    _prepare(player);
  }

  /** The native method itself, before API 34. */
  public static void prepareAsync(MediaPlayer player) {
    _prepare(player);
  }

  public static void _start(MediaPlayer player) {
    long position = getCurrentPosition(player);
    move(player, position == DURATION_MILLIS ? 0 : position, true);
  }

  public static void _pause(MediaPlayer player) {
    move(player, getCurrentPosition(player), false);
  }

  public static void _stop(MediaPlayer player) {
    move(player, 0, false);
  }

  public static void _reset(MediaPlayer player) {
    _stop(player);
  }

  public static void _release(MediaPlayer player) {
    _stop(player);
    Members.set(player, "mNativeContext", 0L);
  }

  public static void _seekTo(MediaPlayer player, long millis) {
    move(player, Math.min(Math.max(0, millis), DURATION_MILLIS), isPlaying(player));
    post(player, SEEK_COMPLETE, 0);
  }

  public static void setLooping(MediaPlayer player, boolean looping) {
    long position = getCurrentPosition(player);
    boolean playing = isPlaying(player);
    of(player).looping = looping;
    move(player, position, playing);
  }

  public static boolean isLooping(MediaPlayer player) {
    return of(player).looping;
  }

  public static boolean isPlaying(MediaPlayer player) {
    return of(player).playing && getCurrentPosition(player) < DURATION_MILLIS;
  }

  public static int getDuration() {
    return DURATION_MILLIS;
  }

  public static int getCurrentPosition(MediaPlayer player) {
    Playback state = of(player);
    long position = state.position + (state.playing ? SystemClock.uptimeMillis() - state.since : 0);
    return (int) (state.looping ? position % DURATION_MILLIS : Math.min(position, DURATION_MILLIS));
  }

  public static PlaybackParams getPlaybackParams() {
    return new PlaybackParams().allowDefaults();
  }

  /** There are no subtitles, and setting them up starts a thread and waits for it. */
  public static void scanInternalSubtitleTracks() {}

  private static void move(MediaPlayer player, long position, boolean playing) {
    Playback state = of(player);
    state.position = position;
    state.playing = playing;
    state.since = SystemClock.uptimeMillis();
    Handler events = Members.get(player, "mEventHandler");
    if (events != null) {
      events.removeMessages(COMPLETE);
    }
    if (playing && !state.looping) {
      post(player, COMPLETE, DURATION_MILLIS - position);
    }
  }

  private static void post(MediaPlayer player, int event, long delayMillis) {
    Handler events = Members.get(player, "mEventHandler");
    if (events != null) {
      events.sendEmptyMessageDelayed(event, delayMillis);
    }
  }

  private static synchronized Playback of(MediaPlayer player) {
    return PLAYERS.computeIfAbsent(player, key -> new Playback());
  }
}
