package reprise.runtime;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads a plan's file, restores its app data, and keeps the steps that its mode follows. */
final class PlanReader {
  private final Plan plan = new Plan();
  private final List<Step> recorded = new ArrayList<>();
  private final List<Name> orphans = new ArrayList<>();
  private final AppData data;

  private PlanReader(AppData data) {
    this.data = data;
  }

  static Plan read(File path, AppData data) throws IOException {
    ByteBuffer in;
    try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
      in = file.getChannel().map(FileChannel.MapMode.READ_ONLY, 0, file.length());
    }
    in.order(ByteOrder.LITTLE_ENDIAN);
    if (in.getInt() != LogFile.MAGIC || in.getInt() != LogFile.VERSION) {
      throw new IOException("the plan is for another version of Reprise; instrument the app again");
    }
    PlanReader reader = new PlanReader(data);
    for (int length; in.remaining() >= 8 && (length = in.getInt()) > 0; ) {
      int start = in.position() + 4;
      in.position(start);
      reader.readRecord(in, length);
      in.position(start + length);
    }
    return reader.finish();
  }

  private void readRecord(ByteBuffer in, int length) throws IOException {
    int tag = in.get();
    switch (tag) {
      case Tag.LAUNCH:
        plan.mode = Mode.values()[in.get()];
        plan.realtime = in.get() != 0 || !plan.mode.followsSchedule();
        plan.socket = Decoder.text(in);
        plan.token = Decoder.text(in);
        Log.limit(in.getInt());
        Reach.granted = in.get();
        if (plan.mode != Mode.RECORD) {
          data.setAside();
        }
        break;
      case Tag.DEVICE:
        adoptDefaults(in);
        break;
      case Tag.FILE:
        data.restore(Decoder.text(in), Decoder.bytes(in));
        break;
      case Tag.NAME:
        Name name =
            new Name(in.getLong(), in.getLong(), in.getInt(), in.getInt(), Decoder.text(in));
        plan.names.put(name.id, name);
        break;
      case Tag.ORPHAN:
        orphans.add(plan.names.get(in.getLong()));
        break;
      case Tag.EDGE:
        Script script = script(in.getLong());
        int operation = in.getInt();
        long after = in.getLong();
        if (after != 0) {
          script.putEdge(operation, new Script.Edge(script(after), in.getInt()));
        } else if (plan.mode == Mode.STRICT) {
          script.mostOperations = operation - 1;
        }
        break;
      case Tag.VALUE:
        plan.noteValue(
            in.getLong(in.position()), in.getInt(in.position() + 8), in.getInt(in.position() + 12));
        script(in.getLong()).putValue(in.getInt(), in.getInt(), Deferred.ifLarge(in, length));
        break;
      case Tag.PIN:
        Pins.add(script(in.getLong()), in.get(), in.getInt(), in.getInt());
        break;
      case Tag.CHECKPOINT:
        readViews(script(in.getLong()), in);
        break;
      case Tag.CONTINUE:
        plan.continues = true;
        break;
      case Tag.HASTE:
        Haste.begin(in.getInt());
        break;
      case Tag.FINISH:
        plan.finished = true;
        break;
      case Tag.START:
      case Tag.END:
      case Tag.PAUSE:
      case Tag.RESUME:
      case Tag.MARK:
      case Tag.CRASH:
        recorded.add(readStep(new Step(tag, script(in.getLong())), in));
        break;
      default:
        // The rest is for the host to compare.
    }
  }

  private void adoptDefaults(ByteBuffer device) {
    Decoder.text(device);
    device.position(device.position() + 16);
    Defaults.adopt(plan.mode, Decoder.text(device), Decoder.text(device));
  }

  private Step readStep(Step step, ByteBuffer in) {
    if (step.tag == Tag.START) {
      step.kind = Kind.values()[in.get()];
      step.name = in.getLong();
      step.looper = in.getLong();
      step.cause = in.getLong();
      step.time = in.getLong();
      step.payload = step.kind == Kind.UPCALL ? Deferred.always(in) : Decoder.value(in);
      step.script.start = step;
    } else if (step.tag == Tag.END) {
      step.script.silent = in.get() == Schedule.SILENT;
      step.script.complete = true;
    } else if (step.tag == Tag.RESUME) {
      step.time = in.getLong();
      step.outcome = in.get();
      step.result = in.getLong();
      step.script.parks |= step.result == Waits.PARKED;
    } else if (step.tag == Tag.CRASH) {
      Decoder.text(in);
      if (Hangs.isHang(Decoder.value(in))) {
        Hangs.watch();
      }
    }
    return step;
  }

  private void readViews(Script checkpoint, ByteBuffer in) {
    boolean isLast = in.get() != 0;
    if (plan.mode == Mode.GUIDED && !isLast) {
      checkpoint.views = Decoder.text(in).hashCode();
    }
  }

  private Script script(long task) {
    Script script = plan.scripts.get(task);
    if (script == null) {
      script = new Script(task);
      plan.scripts.put(task, script);
    }
    return script;
  }

  private Plan finish() {
    long end = 0;
    for (Step step : recorded) {
      end = Math.max(end, step.time);
      if (plan.mode == Mode.STRICT || isFollowed(step)) {
        plan.steps.add(step);
      } else if (plan.mode == Mode.GUIDED && step.tag == Tag.START) {
        step.script.finish();
        step.script.dropEdges();
      }
    }
    if (plan.mode != Mode.STRICT && plan.mode != Mode.RECORD) {
      loosen();
      addLastCheckpoint(end);
    }
    plan.index();
    return plan;
  }

  /** Outside a strict run the framework runs live, except where it runs app code. */
  private boolean isFollowed(Step step) {
    Step start = step.script.start;
    if (start == null || step.tag == Tag.CRASH || Checkpoints.isLast(start)) {
      return false;
    }
    if (start.kind == Kind.INPUT || start.kind == Kind.EXTERNAL || start.kind == Kind.BOOT) {
      return plan.mode == Mode.GUIDED || step.tag == Tag.START || step.tag == Tag.END;
    }
    if (plan.mode != Mode.GUIDED) {
      return plan.mode == Mode.INPUTS_AND_VALUES
          && start.kind == Kind.UPCALL
          && (step.tag == Tag.START || step.tag == Tag.END);
    }
    if (step.script.silent) {
      return start.kind == Kind.FRAMEWORK_MESSAGE
          && MessageNames.isGestureTimer(plan.names.get(start.name));
    }
    return start.kind != Kind.FRAME && start.kind != Kind.IDLE_HANDLER && !step.script.parks;
  }

  private void loosen() {
    for (Script script : plan.scripts.values()) {
      if (plan.mode != Mode.GUIDED || script.parks) {
        script.dropEdges();
      }
      if (!plan.mode.followsValues() || script.parks) {
        script.dropValues();
      }
    }
    orphans.removeAll(Collections.singleton(null));
    for (Name orphan : orphans) {
      Plan.queue(plan.orphans, orphan.creator).add(orphan.id);
    }
  }

  /** Whatever ended the recording, such a run ends by letting the app settle and looking at it. */
  private void addLastCheckpoint(long time) {
    Script script = script(Name.mix(Checkpoints.NAME.id, time + recorded.size()));
    Step start = new Step(Tag.START, script);
    start.kind = Kind.CHECKPOINT;
    start.name = Checkpoints.NAME.id;
    start.looper = Loop.MAIN.id;
    start.time = time;
    start.payload = Checkpoints.payload(!plan.continues, false);
    script.start = start;
    plan.steps.add(start);
    plan.steps.add(new Step(Tag.END, script));
    plan.finished = true;
  }
}
