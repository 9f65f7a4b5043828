import android.media.AudioRecord;

[Microphone]
[hook Microphones] int AudioRecord.read(...);
[downcall] static int AudioRecord.getMinBufferSize(int, int, int);
[downcall] int AudioRecord.getState();
[downcall] int AudioRecord.getRecordingState();
[downcall] int AudioRecord.getAudioSessionId();
[downcall] int AudioRecord.getBufferSizeInFrames();
[downcall] int AudioRecord.getTimestamp([out] android.media.AudioTimestamp, int);
[downcall] void AudioRecord.startRecording(...);
[downcall] void AudioRecord.stop();
[downcall] int AudioRecord.setNotificationMarkerPosition(int);
[downcall] int AudioRecord.setPositionNotificationPeriod(int);
[downcall] void AudioRecord.setRecordPositionUpdateListener(...);

[upcall] void AudioRecord.OnRecordPositionUpdateListener.onMarkerReached(AudioRecord);
[upcall] void AudioRecord.OnRecordPositionUpdateListener.onPeriodicNotification(AudioRecord);
