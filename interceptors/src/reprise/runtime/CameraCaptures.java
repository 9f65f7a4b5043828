package reprise.runtime;

import static java.util.Collections.singletonList;

import android.hardware.camera2.CameraAccessException;
import android.hardware.camera2.CameraCaptureSession;
import android.hardware.camera2.CameraCaptureSession.CaptureCallback;
import android.hardware.camera2.CaptureFailure;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.CaptureResult;
import android.hardware.camera2.TotalCaptureResult;
import android.os.Handler;
import android.view.Surface;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * What camera2 says of each capture.
 *
 * <p>A result has hundreds of entries, of which an app reads a few. So a replay hands out blank
 * results, and what the app reads from one is a downcall.
 */
public final class CameraCaptures {
  private CameraCaptures() {}

  private interface Submission<T> {
    int make(T on, CaptureCallback callback) throws CameraAccessException;
  }

  public static int capture(
      int site,
      CameraCaptureSession from,
      CaptureRequest request,
      CaptureCallback app,
      Handler handler)
      throws Throwable {
    return onLooper(
        site,
        from,
        singletonList(request),
        handler,
        app,
        (on, to) -> from.capture(request, to, on));
  }

  public static int captureBurst(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      CaptureCallback app,
      Handler handler)
      throws Throwable {
    return onLooper(
        site, from, requests, handler, app, (on, to) -> from.captureBurst(requests, to, on));
  }

  public static int setRepeatingRequest(
      int site,
      CameraCaptureSession from,
      CaptureRequest request,
      CaptureCallback app,
      Handler handler)
      throws Throwable {
    return onLooper(
        site,
        from,
        singletonList(request),
        handler,
        app,
        (on, to) -> from.setRepeatingRequest(request, to, on));
  }

  public static int setRepeatingBurst(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      CaptureCallback app,
      Handler handler)
      throws Throwable {
    return onLooper(
        site, from, requests, handler, app, (on, to) -> from.setRepeatingBurst(requests, to, on));
  }

  public static int captureSingleRequest(
      int site,
      CameraCaptureSession from,
      CaptureRequest request,
      Executor executor,
      CaptureCallback app)
      throws Throwable {
    return onExecutor(
        site,
        from,
        singletonList(request),
        executor,
        app,
        (on, to) -> from.captureSingleRequest(request, on, to));
  }

  public static int captureBurstRequests(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      Executor executor,
      CaptureCallback app)
      throws Throwable {
    return onExecutor(
        site,
        from,
        requests,
        executor,
        app,
        (on, to) -> from.captureBurstRequests(requests, on, to));
  }

  public static int setSingleRepeatingRequest(
      int site,
      CameraCaptureSession from,
      CaptureRequest request,
      Executor executor,
      CaptureCallback app)
      throws Throwable {
    return onExecutor(
        site,
        from,
        singletonList(request),
        executor,
        app,
        (on, to) -> from.setSingleRepeatingRequest(request, on, to));
  }

  public static int setRepeatingBurstRequests(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      Executor executor,
      CaptureCallback app)
      throws Throwable {
    return onExecutor(
        site,
        from,
        requests,
        executor,
        app,
        (on, to) -> from.setRepeatingBurstRequests(requests, on, to));
  }

  private static int onLooper(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      Handler handler,
      CaptureCallback app,
      Submission<Handler> real)
      throws Throwable {
    if (Strand.observed() == null || requests == null || app == null) {
      return real.make(handler, app);
    }
    Captures captures = new Captures(site, Relay.DIRECT, from, requests, app);
    // The app's looper gets no messages that a replay would have to hold back.
    return (Integer)
        captures.make(
            "I", handler, () -> real.make(handler, captures.isHeard() ? captures.callback : null));
  }

  private static int onExecutor(
      int site,
      CameraCaptureSession from,
      List<CaptureRequest> requests,
      Executor executor,
      CaptureCallback app,
      Submission<Executor> real)
      throws Throwable {
    if (Strand.observed() == null || requests == null || executor == null || app == null) {
      return real.make(executor, app);
    }
    Captures captures = new Captures(site, executor, from, requests, app);
    return (Integer)
        captures.make("I", null, () -> real.make(CameraEvents.THREAD, captures.callback));
  }

  private static final class Captures extends CameraEvents<Void> {
    private final CameraCaptureSession session;
    private final List<CaptureRequest> requests;
    private final CaptureCallback app;

    final CaptureCallback callback =
        new CaptureCallback() {
          @Override
          public void onCaptureStarted(
              CameraCaptureSession from, CaptureRequest request, long time, long frame) {
            report(
                () -> app.onCaptureStarted(from, request, time, frame),
                "started",
                indexOf(request),
                time,
                frame);
          }

          @Override
          public void onReadoutStarted(
              CameraCaptureSession from, CaptureRequest request, long time, long frame) {
            report(
                () -> app.onReadoutStarted(from, request, time, frame),
                "readout",
                indexOf(request),
                time,
                frame);
          }

          @Override
          public void onCaptureProgressed(
              CameraCaptureSession from, CaptureRequest request, CaptureResult part) {
            report(
                () -> app.onCaptureProgressed(from, request, part), "progressed", indexOf(request));
          }

          @Override
          public void onCaptureCompleted(
              CameraCaptureSession from, CaptureRequest request, TotalCaptureResult result) {
            report(
                () -> app.onCaptureCompleted(from, request, result), "completed", indexOf(request));
          }

          @Override
          public void onCaptureFailed(
              CameraCaptureSession from, CaptureRequest request, CaptureFailure failure) {
            report(() -> app.onCaptureFailed(from, request, failure), "failed", indexOf(request));
          }

          @Override
          public void onCaptureBufferLost(
              CameraCaptureSession from, CaptureRequest request, Surface target, long frame) {
            report(() -> app.onCaptureBufferLost(from, request, target, frame), "lost");
          }

          @Override
          public void onCaptureSequenceCompleted(CameraCaptureSession from, int id, long frame) {
            report(() -> app.onCaptureSequenceCompleted(from, id, frame), "ended", id, frame);
          }

          @Override
          public void onCaptureSequenceAborted(CameraCaptureSession from, int id) {
            report(() -> app.onCaptureSequenceAborted(from, id), "aborted", id);
          }
        };

    Captures(
        int site,
        Executor executor,
        CameraCaptureSession session,
        List<CaptureRequest> requests,
        CaptureCallback app) {
      super(site, executor);
      this.session = session;
      this.requests = new ArrayList<>(requests);
      this.app = app;
    }

    private int indexOf(CaptureRequest request) {
      return requests.indexOf(request);
    }

    /** Another build may submit fewer requests. */
    private CaptureRequest request(Object[] details) {
      return requests.get(Math.max(0, Math.min((Integer) details[0], requests.size() - 1)));
    }

    @Override
    void repeat(String name, Object[] details) {
      switch (name) {
        case "started":
          app.onCaptureStarted(session, request(details), (Long) details[1], (Long) details[2]);
          break;
        case "readout":
          if (android.os.Build.VERSION.SDK_INT >= 34) {
            app.onReadoutStarted(session, request(details), (Long) details[1], (Long) details[2]);
          }
          break;
        case "progressed":
          app.onCaptureProgressed(session, request(details), Hidden.blankResult(request(details)));
          break;
        case "completed":
          app.onCaptureCompleted(session, request(details), Hidden.blankResult(request(details)));
          break;
        case "failed":
          app.onCaptureFailed(session, request(details), Hidden.blankFailure(request(details)));
          break;
        case "ended":
          app.onCaptureSequenceCompleted(session, (Integer) details[0], (Long) details[1]);
          break;
        case "aborted":
          app.onCaptureSequenceAborted(session, (Integer) details[0]);
          break;
        default:
          // A trace cannot name a surface.
      }
    }
  }
}
