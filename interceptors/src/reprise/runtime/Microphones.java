package reprise.runtime;

import android.media.AudioFormat;
import android.media.AudioRecord;
import android.os.SystemClock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Every {@code AudioRecord.read}.
 *
 * <p>A read waits for sound, so it is a pause and a resume in the schedule, which keeps its order
 * against other streams, and then a value that holds only the part that was filled. A replay never
 * starts the recorder; a read that the plan lacks gets silence, at the pace of sound.
 */
public final class Microphones {
  private static final String TYPE = "audio";

  /** The trace file compresses the bytes under this key as sound. */
  private static final String PCM16 = "pcm16";

  private static final String OTHER = "bytes";

  private Microphones() {}

  public static int read(int site, AudioRecord from, byte[] into, int offset, int size)
      throws Exception {
    return new Read(from, into, offset, size, () -> from.read(into, offset, size)).at(site);
  }

  public static int read(int site, AudioRecord from, byte[] into, int offset, int size, int mode)
      throws Exception {
    return new Read(from, into, offset, size, () -> from.read(into, offset, size, mode)).at(site);
  }

  public static int read(int site, AudioRecord from, short[] into, int offset, int size)
      throws Exception {
    return new Read(from, into, offset, size, () -> from.read(into, offset, size)).at(site);
  }

  public static int read(int site, AudioRecord from, short[] into, int offset, int size, int mode)
      throws Exception {
    return new Read(from, into, offset, size, () -> from.read(into, offset, size, mode)).at(site);
  }

  public static int read(int site, AudioRecord from, float[] into, int offset, int size, int mode)
      throws Exception {
    return new Read(from, into, offset, size, () -> from.read(into, offset, size, mode)).at(site);
  }

  /** The platform writes from index zero, and leaves the position alone. */
  public static int read(int site, AudioRecord from, ByteBuffer into, int size) throws Exception {
    return new Read(from, into, 0, size, () -> from.read(into, size)).at(site);
  }

  public static int read(int site, AudioRecord from, ByteBuffer into, int size, int mode)
      throws Exception {
    return new Read(from, into, 0, size, () -> from.read(into, size, mode)).at(site);
  }

  private static final class Read extends Block {
    private final AudioRecord recorder;
    private final Object target;
    private final int offset;
    private final int size;
    private final int width;
    private final Schedule.Action<Integer> real;

    Read(AudioRecord from, Object into, int offset, int size, Schedule.Action<Integer> real) {
      this.recorder = from;
      this.target = into;
      this.offset = offset;
      this.size = size;
      this.real = real;
      width = into instanceof short[] ? 2 : into instanceof float[] ? 4 : 1;
    }

    int at(int site) throws Exception {
      Task task = Strand.observed();
      if (task == null || target == null || offset < 0 || size < 0 || offset > capacity()) {
        return real.run();
      }
      int count = (int) run();
      int ordinal = task.nextOrdinal(site);
      Object recorded = Values.recorded(task, site, ordinal);
      if (recorded instanceof Struct) {
        Struct sound = (Struct) recorded;
        Object bytes = sound.get(PCM16) != null ? sound.get(PCM16) : sound.get(OTHER);
        count = Math.min(sound.integer("count"), put((byte[]) bytes));
      } else {
        count = isSilent() ? put(new byte[room() * width]) : count;
        String key = recorder.getAudioFormat() == AudioFormat.ENCODING_PCM_16BIT ? PCM16 : OTHER;
        Struct sound = new Struct(TYPE).with("count", count).with("rate", recorder.getSampleRate());
        sound
            .with("channels", recorder.getChannelCount())
            .with("encoding", recorder.getAudioFormat());
        recorded = sound.with(key, get(Math.max(0, count)));
      }
      Log.value(task, site, ordinal, recorded);
      return count;
    }

    private boolean isSilent() {
      return Session.mode.followsValues()
          && recorder.getRecordingState() != AudioRecord.RECORDSTATE_RECORDING;
    }

    @Override
    long live() {
      if (!isSilent()) {
        return real.run();
      }
      int sampleBytes = recorder.getAudioFormat() == AudioFormat.ENCODING_PCM_FLOAT ? 4 : 2;
      long perSecond = (long) recorder.getSampleRate() * recorder.getChannelCount() * sampleBytes;
      SystemClock.sleep(1000L * room() * width / Math.max(1, perSecond));
      return room();
    }

    @Override
    boolean isInterruptible() {
      return false;
    }

    private int capacity() {
      boolean buffer = target instanceof ByteBuffer;
      return buffer ? ((ByteBuffer) target).capacity() : java.lang.reflect.Array.getLength(target);
    }

    private int room() {
      return Math.min(size, capacity() - offset);
    }

    private byte[] get(int count) {
      ByteBuffer bytes = ByteBuffer.allocate(count * width).order(ByteOrder.LITTLE_ENDIAN);
      if (target instanceof short[]) {
        bytes.asShortBuffer().put((short[]) target, offset, count);
      } else if (target instanceof float[]) {
        bytes.asFloatBuffer().put((float[]) target, offset, count);
      } else {
        window().get(bytes.array());
      }
      return bytes.array();
    }

    /** Returns how many elements fitted. */
    private int put(byte[] sound) {
      ByteBuffer bytes = ByteBuffer.wrap(sound).order(ByteOrder.LITTLE_ENDIAN);
      int count = Math.min(room(), sound.length / width);
      if (target instanceof short[]) {
        bytes.asShortBuffer().get((short[]) target, offset, count);
      } else if (target instanceof float[]) {
        bytes.asFloatBuffer().get((float[]) target, offset, count);
      } else {
        window().put(sound, 0, count);
      }
      return count;
    }

    private ByteBuffer window() {
      if (target instanceof byte[]) {
        return ByteBuffer.wrap((byte[]) target, offset, room());
      }
      ByteBuffer whole = ((ByteBuffer) target).duplicate();
      whole.clear();
      return whole;
    }
  }
}
