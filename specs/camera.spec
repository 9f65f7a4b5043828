import android.hardware.Camera;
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
