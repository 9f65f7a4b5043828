import android.os.Handler;
import android.os.HandlerThread;
import android.os.Looper;
import android.os.Message;
import android.view.Choreographer;
import android.view.View;

[Looper]
[hook Posts] boolean Handler.post(Runnable);
[hook Posts] boolean Handler.postDelayed(Runnable, long);
[hook Posts] boolean Handler.postDelayed(Runnable, Object, long);
[hook Posts] boolean Handler.postAtTime(Runnable, long);
[hook Posts] boolean Handler.postAtTime(Runnable, Object, long);
[hook Posts] boolean Handler.postAtFrontOfQueue(Runnable);
[hook Posts] boolean Handler.sendMessage(Message);
[hook Posts] boolean Handler.sendMessageDelayed(Message, long);
[hook Posts] boolean Handler.sendMessageAtTime(Message, long);
[hook Posts] boolean Handler.sendMessageAtFrontOfQueue(Message);
[hook Posts] boolean Handler.sendEmptyMessage(int);
[hook Posts] boolean Handler.sendEmptyMessageDelayed(int, long);
[hook Posts] boolean Handler.sendEmptyMessageAtTime(int, long);
[hook Posts] void Message.sendToTarget();
[hook Posts] void Handler.removeCallbacks(Runnable);
[hook Posts] void Handler.removeCallbacks(Runnable, Object);
[hook Posts] void Handler.removeMessages(int);
[hook Posts] void Handler.removeMessages(int, Object);
[hook Posts] void Handler.removeCallbacksAndMessages(Object);
[downcall] boolean Handler.hasMessages(...);
[downcall] boolean Handler.hasCallbacks(Runnable);

[hook Posts] boolean View.post(Runnable);
[hook Posts] boolean View.postDelayed(Runnable, long);
[hook Posts] void View.postOnAnimationDelayed(Runnable, long);
[hook Posts] boolean View.removeCallbacks(Runnable);
[hook Posts] void android.app.Activity.runOnUiThread(Runnable);
[created Posts.queries] android.content.AsyncQueryHandler(android.content.ContentResolver);
[hook Posts] void android.content.AsyncQueryHandler.cancelOperation(int);
[hook SystemJobs] void android.app.job.JobScheduler.cancel(int);

[hook Posts] static void Looper.loop();
[hook Posts] void Looper.quit();
[hook Posts] void Looper.quitSafely();
[hook Posts] Looper HandlerThread.getLooper();
[hook Posts] boolean HandlerThread.quit();
[hook Posts] boolean HandlerThread.quitSafely();

[Frame]
[hook FrameCallbacks] void Choreographer.postFrameCallback(Choreographer.FrameCallback);
[hook FrameCallbacks] void Choreographer.postFrameCallbackDelayed(Choreographer.FrameCallback, long);
[hook FrameCallbacks] void Choreographer.removeFrameCallback(Choreographer.FrameCallback);
