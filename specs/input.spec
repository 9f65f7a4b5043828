import android.view.MotionEvent;
import android.view.View;

# Most touches are captured at their window. These lines are for a root that the app adds itself.
[Input]
[around Panels.touching] boolean View.dispatchTouchEvent(MotionEvent);
[around Panels.touching] boolean View.onTouchEvent(MotionEvent);
[around Panels.touching] boolean android.view.ViewGroup.onInterceptTouchEvent(MotionEvent);
[around Panels.listening] boolean View.OnTouchListener.onTouch(View, MotionEvent);
