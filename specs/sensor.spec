import android.hardware.Sensor;
import android.hardware.SensorEventListener;
import android.hardware.SensorEventListener2;
import android.hardware.SensorListener;
import android.hardware.SensorManager;
import android.hardware.TriggerEventListener;

[Sensor]
[downcall] Sensor SensorManager.getDefaultSensor(...);
[downcall] java.util.List SensorManager.getSensorList(int);
[downcall] java.util.List SensorManager.getDynamicSensorList(int);
[downcall] boolean SensorManager.isDynamicSensorDiscoverySupported();
[downcall] int SensorManager.getSensors();
[downcall] boolean SensorManager.registerListener(...);
[downcall] void SensorManager.unregisterListener(...);
[downcall] boolean SensorManager.flush(SensorEventListener);
[downcall] boolean SensorManager.requestTriggerSensor(TriggerEventListener, Sensor);
[downcall] boolean SensorManager.cancelTriggerSensor(TriggerEventListener, Sensor);
[downcall] void SensorManager.registerDynamicSensorCallback(...);
[downcall] void SensorManager.unregisterDynamicSensorCallback(...);

[upcall] void SensorEventListener.onSensorChanged(android.hardware.SensorEvent);
[upcall] void SensorEventListener.onAccuracyChanged(Sensor, int);
[upcall] void SensorEventListener2.onFlushCompleted(Sensor);
[upcall] void TriggerEventListener.onTrigger(android.hardware.TriggerEvent);
[upcall] void SensorManager.DynamicSensorCallback.onDynamicSensorConnected(Sensor);
[upcall] void SensorManager.DynamicSensorCallback.onDynamicSensorDisconnected(Sensor);
[upcall] void SensorListener.onSensorChanged(int, float[]);
[upcall] void SensorListener.onAccuracyChanged(int, int);

# This listens to the accelerometer inside the platform, so the listener is the receiver.
[downcall] boolean android.view.OrientationEventListener.canDetectOrientation();
[hook Sensors] void android.view.OrientationEventListener.enable();
[hook Sensors] void android.view.OrientationEventListener.disable();
[upcall] void android.view.OrientationEventListener.onOrientationChanged(int);
