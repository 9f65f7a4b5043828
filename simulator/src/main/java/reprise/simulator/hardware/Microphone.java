package reprise.simulator.hardware;

import android.Manifest;
import android.media.AudioFormat;
import android.media.AudioRecord;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.LockSupport;
import reprise.simulator.link.Replaces;

/**
 * The microphone, beneath the framework's {@code AudioRecord}.
 *
 * <p>Samples arrive at the pace of the real clock. They are silence, except for a sound that the
 * host has fed: it plays once, from when it is fed or, if nothing listens then, from when something
 * next does. A recorder that is read late loses nothing.
 */
@Replaces("android.media.AudioRecord")
public final class Microphone {
  private static final int PERMISSION_DENIED = -20;
  private static final long SECOND = 1_000_000_000L;

  /** Mono samples. */
  private record Sound(short[] samples, int rate) {}

  /** One spell of recording. Its places count frames from its start. */
  private static final class Take {
    final long start = System.nanoTime();
    long read;
    Sound sound;
    long soundAt;
  }

  private static final Map<AudioRecord, Take> TAKES = new WeakHashMap<>();
  private static Sound unheard;

  private Microphone() {}

  /** Plays 16-bit little-endian mono samples. */
  public static synchronized void play(byte[] pcm, int rate) {
    short[] samples = new short[pcm.length / 2];
    ByteBuffer.wrap(pcm).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(samples);
    Sound sound = new Sound(samples, rate);
    unheard = TAKES.isEmpty() ? sound : null;
    TAKES.forEach(
        (recorder, take) -> {
          take.sound = sound;
          take.soundAt = arrived(recorder, take);
        });
  }

  /** Drops the recorders of a process that has died. */
  public static synchronized void forgetRecorders() {
    TAKES.clear();
  }

  /** Drops a sound that nothing has listened to. */
  public static synchronized void forgetSound() {
    unheard = null;
  }

  public static int native_setup(AudioRecord self, Object weak, Object attributes, int[] rate) {
    rate[0] = rate[0] == 0 ? 44_100 : rate[0];
    return Scene.permits(Manifest.permission.RECORD_AUDIO) ? 0 : PERMISSION_DENIED;
  }

  public static synchronized int native_start(AudioRecord self) {
    Take take = TAKES.computeIfAbsent(self, key -> new Take());
    take.sound = unheard != null ? unheard : take.sound;
    unheard = null;
    return 0;
  }

  public static synchronized void native_stop(AudioRecord self) {
    TAKES.remove(self);
  }

  public static void native_release(AudioRecord self) {
    native_stop(self);
  }

  public static void native_finalize() {}

  public static void native_disableDeviceCallback() {}

  public static int native_getPortId() {
    return 1;
  }

  /** Forty milliseconds. */
  public static int native_get_min_buff_size(int rate, int channels, int encoding) {
    return rate / 25 * channels * AudioFormat.getBytesPerSample(encoding);
  }

  public static int native_get_buffer_size_in_frames(AudioRecord self) {
    return self.getSampleRate() / 25;
  }

  public static int native_read_in_byte_array(
      AudioRecord self, byte[] into, int offset, int size, boolean blocks) {
    return read(self, ByteBuffer.wrap(into, offset, size), blocks);
  }

  public static int native_read_in_short_array(
      AudioRecord self, short[] into, int offset, int size, boolean blocks) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * size);
    int count = read(self, bytes, blocks) / 2;
    bytes.rewind().asShortBuffer().get(into, offset, count);
    return count;
  }

  public static int native_read_in_float_array(
      AudioRecord self, float[] into, int offset, int size, boolean blocks) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * size);
    int count = read(self, bytes, blocks) / 4;
    bytes.rewind().asFloatBuffer().get(into, offset, count);
    return count;
  }

  public static int native_read_in_direct_buffer(
      AudioRecord self, Object buffer, int size, boolean blocks) {
    ByteBuffer whole = ((ByteBuffer) buffer).duplicate().clear();
    return whole.isDirect()
        ? read(self, whole.limit(Math.min(size, whole.capacity())), blocks)
        : AudioRecord.ERROR_BAD_VALUE;
  }

  @Replaces("android.media.AudioSystem")
  public static int native_getMinSampleRate() {
    return 4000;
  }

  @Replaces("android.media.AudioSystem")
  public static int native_getMaxSampleRate() {
    return 192_000;
  }

  @Replaces("android.media.AudioSystem")
  public static int native_getMaxChannelCount() {
    return 8;
  }

  /** Returns how many bytes it wrote. Stopping the recorder ends a wait. */
  private static int read(AudioRecord recorder, ByteBuffer into, boolean blocks) {
    int encoding = recorder.getAudioFormat();
    int frameBytes = AudioFormat.getBytesPerSample(encoding) * recorder.getChannelCount();
    int wanted = into.remaining() / frameBytes;
    into.order(ByteOrder.LITTLE_ENDIAN);
    while (true) {
      long missing;
      synchronized (Microphone.class) {
        Take take = TAKES.get(recorder);
        if (take == null) {
          return 0;
        }
        missing = Math.max(0, take.read + wanted - arrived(recorder, take));
        if (missing == 0 || !blocks) {
          for (int left = wanted - (int) missing; left > 0; left--) {
            put(into, recorder, sample(take, take.read++, recorder.getSampleRate()));
          }
          return (wanted - (int) missing) * frameBytes;
        }
      }
      LockSupport.parkNanos(Math.min(SECOND / 50, missing * SECOND / recorder.getSampleRate()));
    }
  }

  private static long arrived(AudioRecord recorder, Take take) {
    return (System.nanoTime() - take.start) * recorder.getSampleRate() / SECOND;
  }

  /** Interpolates linearly where the rates differ. */
  private static short sample(Take take, long frame, int rate) {
    long scaled = take.sound == null ? -1 : (frame - take.soundAt) * take.sound.rate;
    if (scaled < 0 || scaled / rate >= take.sound.samples.length) {
      return 0;
    }
    short[] samples = take.sound.samples;
    int index = (int) (scaled / rate);
    int step = samples[Math.min(index + 1, samples.length - 1)] - samples[index];
    return (short) (samples[index] + step * (scaled % rate) / rate);
  }

  private static void put(ByteBuffer into, AudioRecord recorder, short sample) {
    for (int channel = 0; channel < recorder.getChannelCount(); channel++) {
      switch (recorder.getAudioFormat()) {
        case AudioFormat.ENCODING_PCM_8BIT -> into.put((byte) ((sample >> 8) + 128));
        case AudioFormat.ENCODING_PCM_FLOAT -> into.putFloat(sample / 32_768f);
        case AudioFormat.ENCODING_PCM_32BIT -> into.putInt(sample << 16);
        case AudioFormat.ENCODING_PCM_24BIT_PACKED -> into.put((byte) 0).putShort(sample);
        default -> into.putShort(sample);
      }
    }
  }
}
