package reprise.simulator.hardware;

import android.hardware.camera2.CameraCaptureSession;
import android.hardware.camera2.CameraDevice;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.CaptureResult;
import android.hardware.camera2.TotalCaptureResult;
import android.hardware.camera2.impl.CameraMetadataNative;
import android.hardware.camera2.params.OutputConfiguration;
import android.os.Handler;
import android.os.SystemClock;
import android.view.Surface;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import reprise.simulator.link.Members;

/** A camera2 session: each frame serves the next single request, or else the repeating one. */
final class Captures extends CameraCaptureSession {
  private record Shot(
      CaptureRequest request, int sequence, Executor on, CaptureCallback callback) {}

  private final CameraDevice device;
  private final Executor executor;
  private final StateCallback state;
  private final ArrayDeque<Shot> singles = new ArrayDeque<>();
  private final ArrayDeque<Shot> repeating = new ArrayDeque<>();
  private int sequences;
  private long frames;
  private volatile boolean closed;

  Captures(CameraDevice device, Executor executor, StateCallback state) {
    this.device = device;
    this.executor = executor;
    this.state = state;
    Scene.film(this::shoot);
  }

  private boolean shoot() {
    Shot shot = next();
    if (shot != null) {
      long time = SystemClock.elapsedRealtimeNanos();
      long frame = frames++;
      shot.request.getTargets().forEach(surface -> ImageQueues.produce(surface, time));
      if (shot.callback != null) {
        CameraMetadataNative values = new CameraMetadataNative();
        CameraService.set(values, CaptureResult.SENSOR_TIMESTAMP, time);
        TotalCaptureResult result = new TotalCaptureResult(values, shot.sequence);
        Members.set(result, "mRequest", shot.request);
        shot.on.execute(() -> shot.callback.onCaptureStarted(this, shot.request, time, frame));
        shot.on.execute(() -> shot.callback.onCaptureCompleted(this, shot.request, result));
      }
    }
    return !closed;
  }

  private synchronized Shot next() {
    if (!singles.isEmpty() || repeating.isEmpty()) {
      return singles.poll();
    }
    repeating.add(repeating.peek());
    return repeating.poll();
  }

  private synchronized int submit(
      List<CaptureRequest> requests, boolean repeats, Executor on, CaptureCallback callback) {
    if (closed) {
      throw new IllegalStateException("Session has been closed; further changes are illegal.");
    }
    if (repeats) {
      repeating.clear();
    }
    for (CaptureRequest request : requests) {
      (repeats ? repeating : singles).add(new Shot(request, sequences, on, callback));
    }
    return sequences++;
  }

  @Override
  public int capture(CaptureRequest request, CaptureCallback callback, Handler handler) {
    return submit(
        List.of(request), false, callback == null ? null : CameraService.on(handler), callback);
  }

  @Override
  public int captureSingleRequest(CaptureRequest request, Executor on, CaptureCallback callback) {
    return submit(List.of(request), false, on, callback);
  }

  @Override
  public int captureBurst(
      List<CaptureRequest> requests, CaptureCallback callback, Handler handler) {
    return submit(requests, false, callback == null ? null : CameraService.on(handler), callback);
  }

  @Override
  public int captureBurstRequests(
      List<CaptureRequest> requests, Executor on, CaptureCallback callback) {
    return submit(requests, false, on, callback);
  }

  @Override
  public int setRepeatingRequest(
      CaptureRequest request, CaptureCallback callback, Handler handler) {
    return submit(
        List.of(request), true, callback == null ? null : CameraService.on(handler), callback);
  }

  @Override
  public int setSingleRepeatingRequest(
      CaptureRequest request, Executor on, CaptureCallback callback) {
    return submit(List.of(request), true, on, callback);
  }

  @Override
  public int setRepeatingBurst(
      List<CaptureRequest> requests, CaptureCallback callback, Handler handler) {
    return submit(requests, true, callback == null ? null : CameraService.on(handler), callback);
  }

  @Override
  public int setRepeatingBurstRequests(
      List<CaptureRequest> requests, Executor on, CaptureCallback callback) {
    return submit(requests, true, on, callback);
  }

  @Override
  public void stopRepeating() {
    submit(List.of(), true, null, null);
  }

  @Override
  public synchronized void abortCaptures() {
    singles.clear();
    repeating.clear();
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      abortCaptures();
      executor.execute(() -> state.onClosed(this));
    }
  }

  @Override
  public CameraDevice getDevice() {
    return device;
  }

  @Override
  public void prepare(Surface surface) {
    executor.execute(() -> state.onSurfacePrepared(this, surface));
  }

  @Override
  public void prepare(int count, Surface surface) {
    prepare(surface);
  }

  @Override
  public void tearDown(Surface surface) {}

  @Override
  public void finalizeOutputConfigurations(List<OutputConfiguration> outputs) {}

  @Override
  public boolean isReprocessable() {
    return false;
  }

  @Override
  public Surface getInputSurface() {
    return null;
  }
}
