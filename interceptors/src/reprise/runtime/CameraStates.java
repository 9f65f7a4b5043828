package reprise.runtime;

import android.hardware.camera2.CameraCaptureSession;
import android.hardware.camera2.CameraDevice;
import android.hardware.camera2.CameraManager;
import android.hardware.camera2.params.SessionConfiguration;
import android.os.Handler;
import android.view.Surface;
import java.util.concurrent.Executor;

/**
 * What camera2 says of cameras, an open device and a session.
 *
 * <p>A device or a session that reports to a handler needs nothing here: each of its few callbacks
 * is a message, which waits for its turn. One that reports to an executor, as CameraX's do from API
 * 28, would start work from a thread that the schedule does not know.
 */
public final class CameraStates {
  private static final IdentityTable<Availability> WATCHED = new IdentityTable<>();

  private CameraStates() {}

  public static void openCamera(
      int site, CameraManager from, String id, Executor executor, CameraDevice.StateCallback app)
      throws Throwable {
    if (Strand.observed() == null || executor == null || app == null) {
      from.openCamera(id, executor, app);
      return;
    }
    Device device = new Device(site, executor, app);
    Answers.Effect open = () -> from.openCamera(id, CameraEvents.THREAD, device.callback);
    device.make("V", null, Answers.of(open)::get);
  }

  public static void createCaptureSession(int site, CameraDevice from, SessionConfiguration given)
      throws Throwable {
    if (Strand.observed() == null || given == null || given.getExecutor() == null) {
      from.createCaptureSession(given);
      return;
    }
    Capturing session = new Capturing(site, given.getExecutor(), given.getStateCallback());
    SessionConfiguration ours =
        new SessionConfiguration(
            given.getSessionType(),
            given.getOutputConfigurations(),
            CameraEvents.THREAD,
            session.callback);
    if (given.getInputConfiguration() != null) {
      ours.setInputConfiguration(given.getInputConfiguration());
    }
    if (given.getSessionParameters() != null) {
      ours.setSessionParameters(given.getSessionParameters());
    }
    session.make("V", null, Answers.of(() -> from.createCaptureSession(ours))::get);
  }

  public static void registerAvailabilityCallback(
      int site, CameraManager from, Executor executor, CameraManager.AvailabilityCallback app)
      throws Throwable {
    if (Strand.observed() == null || executor == null || app == null) {
      from.registerAvailabilityCallback(executor, app);
      return;
    }
    Availability cameras = WATCHED.putIfAbsent(app, new Availability(site, executor, app));
    Answers.Effect watch =
        () -> from.registerAvailabilityCallback(CameraEvents.THREAD, cameras.callback);
    cameras.register("V", null, Answers.of(watch)::get);
  }

  public static void registerAvailabilityCallback(
      int site, CameraManager from, CameraManager.AvailabilityCallback app, Handler handler)
      throws Throwable {
    if (Strand.observed() == null || app == null) {
      from.registerAvailabilityCallback(app, handler);
      return;
    }
    Availability cameras = WATCHED.putIfAbsent(app, new Availability(site, Relay.DIRECT, app));
    Answers.Effect watch = () -> from.registerAvailabilityCallback(cameras.callback, handler);
    cameras.register("V", handler, Answers.of(watch)::get);
  }

  public static void unregisterAvailabilityCallback(
      int site, CameraManager from, CameraManager.AvailabilityCallback app) throws Throwable {
    Availability cameras = app == null ? null : WATCHED.get(app);
    if (cameras == null) {
      from.unregisterAvailabilityCallback(app);
      return;
    }
    WATCHED.put(app, null);
    cameras.unregister(site, () -> from.unregisterAvailabilityCallback(cameras.callback));
  }

  private static final class Device extends CameraEvents<CameraDevice> {
    private final CameraDevice.StateCallback app;

    final CameraDevice.StateCallback callback =
        new CameraDevice.StateCallback() {
          @Override
          public void onOpened(CameraDevice camera) {
            reportOn(camera, () -> app.onOpened(camera), "opened");
          }

          @Override
          public void onClosed(CameraDevice camera) {
            reportOn(camera, () -> app.onClosed(camera), "closed");
          }

          @Override
          public void onDisconnected(CameraDevice camera) {
            reportOn(camera, () -> app.onDisconnected(camera), "disconnected");
          }

          @Override
          public void onError(CameraDevice camera, int error) {
            reportOn(camera, () -> app.onError(camera, error), "error", error);
          }
        };

    Device(int site, Executor executor, CameraDevice.StateCallback app) {
      super(site, executor);
      this.app = app;
    }

    @Override
    void repeat(String name, Object[] details) {
      CameraDevice camera = awaitSubject();
      switch (camera == null ? "" : name) {
        case "opened":
          app.onOpened(camera);
          break;
        case "closed":
          app.onClosed(camera);
          break;
        case "disconnected":
          app.onDisconnected(camera);
          break;
        case "error":
          app.onError(camera, (Integer) details[0]);
          break;
        default:
      }
    }
  }

  private static final class Capturing extends CameraEvents<CameraCaptureSession> {
    private final CameraCaptureSession.StateCallback app;

    final CameraCaptureSession.StateCallback callback =
        new CameraCaptureSession.StateCallback() {
          @Override
          public void onConfigured(CameraCaptureSession session) {
            reportOn(session, () -> app.onConfigured(session), "configured");
          }

          @Override
          public void onConfigureFailed(CameraCaptureSession session) {
            reportOn(session, () -> app.onConfigureFailed(session), "failed");
          }

          @Override
          public void onReady(CameraCaptureSession session) {
            reportOn(session, () -> app.onReady(session), "ready");
          }

          @Override
          public void onActive(CameraCaptureSession session) {
            reportOn(session, () -> app.onActive(session), "active");
          }

          @Override
          public void onCaptureQueueEmpty(CameraCaptureSession session) {
            reportOn(session, () -> app.onCaptureQueueEmpty(session), "empty");
          }

          @Override
          public void onClosed(CameraCaptureSession session) {
            reportOn(session, () -> app.onClosed(session), "closed");
          }

          @Override
          public void onSurfacePrepared(CameraCaptureSession session, Surface surface) {
            reportOn(session, () -> app.onSurfacePrepared(session, surface), "prepared");
          }
        };

    Capturing(int site, Executor executor, CameraCaptureSession.StateCallback app) {
      super(site, executor);
      this.app = app;
    }

    @Override
    void repeat(String name, Object[] details) {
      CameraCaptureSession session = awaitSubject();
      switch (session == null ? "" : name) {
        case "configured":
          app.onConfigured(session);
          break;
        case "failed":
          app.onConfigureFailed(session);
          break;
        case "ready":
          app.onReady(session);
          break;
        case "active":
          app.onActive(session);
          break;
        case "empty":
          app.onCaptureQueueEmpty(session);
          break;
        case "closed":
          app.onClosed(session);
          break;
        default:
          // A trace cannot name a surface.
      }
    }
  }

  private static final class Availability extends CameraEvents<Void> {
    private final CameraManager.AvailabilityCallback app;

    final CameraManager.AvailabilityCallback callback =
        new CameraManager.AvailabilityCallback() {
          @Override
          public void onCameraAvailable(String id) {
            pass("available", id);
          }

          @Override
          public void onCameraUnavailable(String id) {
            pass("unavailable", id);
          }

          @Override
          public void onPhysicalCameraAvailable(String id, String part) {
            pass("part available", id, part);
          }

          @Override
          public void onPhysicalCameraUnavailable(String id, String part) {
            pass("part unavailable", id, part);
          }

          @Override
          public void onCameraAccessPrioritiesChanged() {
            pass("priorities");
          }
        };

    Availability(int site, Executor executor, CameraManager.AvailabilityCallback app) {
      super(site, executor);
      this.app = app;
    }

    private void pass(String name, Object... details) {
      report(() -> repeat(name, details), name, details);
    }

    @Override
    void repeat(String name, Object[] details) {
      switch (name) {
        case "available":
          app.onCameraAvailable((String) details[0]);
          break;
        case "unavailable":
          app.onCameraUnavailable((String) details[0]);
          break;
        case "part available":
          if (android.os.Build.VERSION.SDK_INT >= 30) {
            app.onPhysicalCameraAvailable((String) details[0], (String) details[1]);
          }
          break;
        case "part unavailable":
          if (android.os.Build.VERSION.SDK_INT >= 30) {
            app.onPhysicalCameraUnavailable((String) details[0], (String) details[1]);
          }
          break;
        default:
          if (android.os.Build.VERSION.SDK_INT >= 29) {
            app.onCameraAccessPrioritiesChanged();
          }
      }
    }
  }
}
