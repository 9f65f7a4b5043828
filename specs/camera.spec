import android.hardware.Camera;
import android.hardware.camera2.CameraCaptureSession;
import android.hardware.camera2.CameraDevice;
import android.hardware.camera2.CameraManager;
import android.hardware.camera2.CaptureFailure;
import android.hardware.camera2.CaptureResult;
import android.media.Image;
import android.media.ImageReader;

[Camera]
[downcall] static Camera Camera.open(...);
[downcall] static int Camera.getNumberOfCameras();
[downcall] static void Camera.getCameraInfo(int, [out] Camera.CameraInfo);
[hook Cameras] void Camera.addCallbackBuffer(byte[]);
[downcall] * Camera.*(...);

[upcall] void Camera.PreviewCallback.onPreviewFrame(byte[], Camera);
[upcall] void Camera.PictureCallback.onPictureTaken(byte[], Camera);
[upcall] void Camera.ShutterCallback.onShutter();
[upcall] void Camera.AutoFocusCallback.onAutoFocus(boolean, Camera);
[upcall] void Camera.AutoFocusMoveCallback.onAutoFocusMoving(boolean, Camera);
[upcall] void Camera.OnZoomChangeListener.onZoomChange(int, boolean, Camera);
[upcall] void Camera.FaceDetectionListener.onFaceDetection(Camera.Face[], Camera);
[upcall] void Camera.ErrorCallback.onError(int, Camera);

# camera2, and CameraX above it.
[hook ImageReaders] void ImageReader.setOnImageAvailableListener(ImageReader.OnImageAvailableListener, android.os.Handler);
[hook ImageReaders] Image ImageReader.acquireLatestImage();
[hook ImageReaders] Image ImageReader.acquireNextImage();
[upcall] void ImageReader.OnImageAvailableListener.onImageAvailable(ImageReader);

[hook CameraStates] void CameraManager.openCamera(String, java.util.concurrent.Executor, CameraDevice.StateCallback);
[hook CameraStates] void CameraManager.registerAvailabilityCallback(...);
[hook CameraStates] void CameraManager.unregisterAvailabilityCallback(CameraManager.AvailabilityCallback);
[hook CameraStates] void CameraDevice.createCaptureSession(android.hardware.camera2.params.SessionConfiguration);
[hook CameraCaptures] int CameraCaptureSession.capture(...);
[hook CameraCaptures] int CameraCaptureSession.captureBurst(...);
[hook CameraCaptures] int CameraCaptureSession.captureBurstRequests(...);
[hook CameraCaptures] int CameraCaptureSession.captureSingleRequest(...);
[hook CameraCaptures] int CameraCaptureSession.setRepeatingBurst(...);
[hook CameraCaptures] int CameraCaptureSession.setRepeatingBurstRequests(...);
[hook CameraCaptures] int CameraCaptureSession.setRepeatingRequest(...);
[hook CameraCaptures] int CameraCaptureSession.setSingleRepeatingRequest(...);
[downcall] * CaptureResult.get(CaptureResult.Key);
[downcall] long CaptureResult.getFrameNumber();
[downcall] int CaptureResult.getSequenceId();
[downcall] long CaptureFailure.getFrameNumber();
[downcall] int CaptureFailure.getReason();
[downcall] int CaptureFailure.getSequenceId();
[downcall] boolean CaptureFailure.wasImageCaptured();
