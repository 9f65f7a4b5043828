package reprise.simulator.hardware;

import android.hardware.camera2.CameraCaptureSession;
import android.hardware.camera2.CameraDevice;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.TotalCaptureResult;
import android.hardware.camera2.impl.CameraMetadataNative;
import android.hardware.camera2.params.InputConfiguration;
import android.hardware.camera2.params.OutputConfiguration;
import android.hardware.camera2.params.SessionConfiguration;
import android.os.Handler;
import android.view.Surface;
import java.util.List;
import java.util.concurrent.Executor;
import reprise.simulator.link.Limit;

/** The camera2 device. It has one ordinary session at a time. */
@SuppressWarnings("deprecation")
final class OpenCamera extends CameraDevice {
  private final Executor executor;
  private final StateCallback state;
  private Captures session;
  private boolean closed;

  OpenCamera(Executor executor, StateCallback state) {
    this.executor = executor;
    this.state = state;
  }

  @Override
  public String getId() {
    return CameraService.ID;
  }

  @Override
  public CaptureRequest.Builder createCaptureRequest(int template) {
    requireOpen();
    return new CaptureRequest.Builder(new CameraMetadataNative(), false, -1, getId(), null);
  }

  @Override
  public void createCaptureSession(
      List<Surface> outputs, CameraCaptureSession.StateCallback callback, Handler handler) {
    configure(CameraService.on(handler), callback);
  }

  @Override
  public void createCaptureSession(SessionConfiguration configuration) {
    configure(configuration.getExecutor(), configuration.getStateCallback());
  }

  @Override
  public void createCaptureSessionByOutputConfigurations(
      List<OutputConfiguration> outputs,
      CameraCaptureSession.StateCallback callback,
      Handler handler) {
    configure(CameraService.on(handler), callback);
  }

  private synchronized void configure(Executor on, CameraCaptureSession.StateCallback callback) {
    requireOpen();
    if (session != null) {
      session.close();
    }
    Captures made = new Captures(this, on, callback);
    session = made;
    on.execute(() -> callback.onConfigured(made));
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      if (session != null) {
        session.close();
      }
      executor.execute(() -> state.onClosed(this));
    }
  }

  private synchronized void requireOpen() {
    if (closed) {
      throw new IllegalStateException("CameraDevice was already closed");
    }
  }

  @Override
  public void createReprocessableCaptureSession(
      InputConfiguration input,
      List<Surface> outputs,
      CameraCaptureSession.StateCallback callback,
      Handler handler) {
    throw special();
  }

  @Override
  public void createReprocessableCaptureSessionByConfigurations(
      InputConfiguration input,
      List<OutputConfiguration> outputs,
      CameraCaptureSession.StateCallback callback,
      Handler handler) {
    throw special();
  }

  @Override
  public void createConstrainedHighSpeedCaptureSession(
      List<Surface> outputs, CameraCaptureSession.StateCallback callback, Handler handler) {
    throw special();
  }

  @Override
  public void createCustomCaptureSession(
      InputConfiguration input,
      List<OutputConfiguration> outputs,
      int mode,
      CameraCaptureSession.StateCallback callback,
      Handler handler) {
    throw special();
  }

  @Override
  public CaptureRequest.Builder createReprocessCaptureRequest(TotalCaptureResult result) {
    throw special();
  }

  private static Limit special() {
    return new Limit("its camera has no reprocessing, high-speed or custom sessions");
  }
}
