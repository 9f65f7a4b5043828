package reprise.runtime;

import android.content.pm.ApplicationInfo;
import android.hardware.camera2.CaptureFailure;
import android.hardware.camera2.CaptureRequest;
import android.hardware.camera2.TotalCaptureResult;
import android.hardware.camera2.impl.CameraMetadataNative;
import android.os.Build;
import android.os.Message;
import android.os.MessageQueue;
import android.view.Choreographer;
import android.view.InputEvent;
import android.view.View;
import android.view.Window;
import android.view.animation.AnimationUtils;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Every use of the framework's hidden members, each with the API levels that have it.
 *
 * <p>The host starts the app under an instrumentation with hidden API checks off, which is what
 * allows them all; a start from the launcher has {@link #liftChecks}. A member that is missing
 * throws, and the run ends as a fault of the runtime.
 */
final class Hidden {
  private static final int UIDS_PER_USER = 100_000;
  private static final Object ABSENT = new Object();
  private static final ConcurrentHashMap<Class<?>, ConcurrentHashMap<String, Object>> MEMBERS =
      new ConcurrentHashMap<>();

  private Hidden() {}

  /** ActivityThread.mBoundApplication.appInfo: all levels. Null outside an app's process. */
  static ApplicationInfo boundApplication() {
    Object bound = binding();
    return bound == null ? null : (ApplicationInfo) get(bound, "appInfo");
  }

  /** ActivityThread.mBoundApplication.processName: all levels. */
  static String processName() {
    return (String) get(binding(), "processName");
  }

  private static Object binding() {
    Object thread = activityThread();
    return thread == null ? null : get(thread, "mBoundApplication");
  }

  private static Object activityThread() {
    Class<?> type = type("android.app.ActivityThread");
    return type == null ? null : call(method(type, "currentActivityThread", 0), null);
  }

  /** ActivityThread.mInstrumentation: all levels, and allowed to any app. */
  static Object instrumentation() {
    return get(activityThread(), "mInstrumentation");
  }

  /** The same field, and Instrumentation.mThread, which a plain one has from 28. */
  static void replaceInstrumentation(android.app.Instrumentation with) {
    set(with, "mThread", get(instrumentation(), "mThread"));
    set(activityThread(), "mInstrumentation", with);
  }

  /**
   * VMDebug.allowHiddenApiReflectionFrom: from 28, with the checks themselves. It is how ART lets a
   * debuggable app exempt one class, which is why no other class may use a member that is denied.
   */
  static void liftChecks() {
    try {
      if (Build.VERSION.SDK_INT >= 28) {
        Class<?> debug = Class.forName("dalvik.system.VMDebug");
        call(method(debug, "allowHiddenApiReflectionFrom", 1), null, Hidden.class);
      }
    } catch (ClassNotFoundException | RuntimeException | LinkageError refused) {
      // The run ends as a fault if it then needs a member that is denied.
      android.util.Log.w("Reprise", "hidden API checks stay on: " + refused);
    }
  }

  /**
   * ActivityManager.getService, IActivityManager.getHistoricalProcessExitReasons and
   * ParceledListSlice.getList: from 30. The public way needs a context, which comes after boot.
   */
  static List<?> exitReasons(ApplicationInfo app) {
    Object service = call(method(android.app.ActivityManager.class, "getService", 0), null);
    Method ask = method(type("android.app.IActivityManager"), "getHistoricalProcessExitReasons", 4);
    Object slice = call(ask, service, app.packageName, 0, 0, app.uid / UIDS_PER_USER);
    Method list = method(type("android.content.pm.BaseParceledListSlice"), "getList", 0);
    return slice == null ? Collections.emptyList() : (List<?>) call(list, slice);
  }

  /** Looper.getQueue: hidden through 22, public from 23. */
  static MessageQueue queueOf(android.os.Looper looper) {
    return looper.getQueue();
  }

  /** MessageQueue.next: all levels. */
  static Method next() {
    return method(MessageQueue.class, "next", 0);
  }

  /** Looper.isLooperClearsThreadInterruptedEnabled: from 37, and true for some apps. */
  static boolean looperClearsInterrupts() {
    String name = "isLooperClearsThreadInterruptedEnabled";
    return Build.VERSION.SDK_INT >= 37
        && (Boolean) call(method(android.os.Looper.class, name, 0), null);
  }

  /** MessageQueue.enqueueMessage: all levels. It bypasses a handler's overrides. */
  static boolean enqueue(MessageQueue queue, Message message, long when) {
    return (Boolean) call(method(MessageQueue.class, "enqueueMessage", 2), queue, message, when);
  }

  /**
   * A queue's messages, with those of equal time in the order they were sent. Both kinds of queue
   * link them through Message.next: from mMessages on all levels, and newest first from
   * mStack.mTopValue in the lock-free queue of 37, where Message.flags marks removed ones with 4.
   */
  static List<Message> messages(MessageQueue queue) {
    Message first = (Message) get(queue, "mMessages");
    boolean stacked = first == null && field(MessageQueue.class, "mStack") != null;
    if (stacked) {
      first = (Message) get(get(queue, "mStack"), "mTopValue");
    }
    List<Message> messages = new ArrayList<>();
    Field next = field(Message.class, "next");
    for (Message message = first; message != null; message = (Message) read(next, message)) {
      boolean removed = stacked && ((Integer) get(message, "flags") & 4) != 0;
      if (message.getTarget() != null && !removed) {
        messages.add(message);
      }
    }
    if (stacked) {
      Collections.reverse(messages);
    }
    return messages;
  }

  /** Message.setAsynchronous: hidden on 21, public from 22. */
  static Message asynchronous(Message message) {
    message.setAsynchronous(true);
    return message;
  }

  /** MessageQueue.mIdleHandlers: all levels. */
  static void replaceIdleHandlers(MessageQueue queue, ArrayList<Object> with) {
    synchronized (queue) {
      with.addAll((List<?>) get(queue, "mIdleHandlers"));
      set(queue, "mIdleHandlers", with);
    }
  }

  /**
   * The class that one of ActivityThread's messages is for, or null. The info of CreateServiceData
   * and ReceiverData, BindServiceData.intent and ServiceArgsData.args: all levels.
   */
  static String componentOf(Object data) {
    for (String name : new String[] {"info", "intent", "args"}) {
      Field field = field(data.getClass(), name);
      Object value = field == null ? null : read(field, data);
      if (value instanceof android.content.pm.ComponentInfo) {
        return ((android.content.pm.ComponentInfo) value).name;
      }
      if (value instanceof android.content.Intent) {
        android.content.ComponentName component = ((android.content.Intent) value).getComponent();
        return component == null ? null : component.getClassName();
      }
    }
    return null;
  }

  /** DisplayManagerGlobal.getInstance and getRealDisplay: all levels. */
  static android.view.Display defaultDisplay() {
    Class<?> type = type("android.hardware.display.DisplayManagerGlobal");
    Object displays = call(method(type, "getInstance", 0), null);
    return (android.view.Display) call(method(type, "getRealDisplay", 1), displays, 0);
  }

  /** Chronometer.mRunning: all levels. */
  static boolean isRunning(android.widget.Chronometer view) {
    return (Boolean) get(view, "mRunning");
  }

  /** Chronometer.updateText: all levels. */
  static void showTime(android.widget.Chronometer view, long elapsedMillis) {
    call(method(android.widget.Chronometer.class, "updateText", 1), view, elapsedMillis);
  }

  /** AsyncQueryHandler.mWorkerThreadHandler: all levels. */
  static android.os.Handler workerOf(android.content.AsyncQueryHandler queries) {
    return (android.os.Handler) get(queries, "mWorkerThreadHandler");
  }

  /** AsyncTask.AsyncTaskResult.mTask: all levels. */
  static Object asyncTaskOf(Object result) {
    return get(result, "mTask");
  }

  /**
   * The items of a ClientTransaction: mActivityCallbacks and mLifecycleStateRequest from 28,
   * mTransactionItems from 35.
   */
  static List<Object> transactionItems(Object transaction) {
    List<Object> items = new ArrayList<>();
    for (String name :
        new String[] {"mTransactionItems", "mActivityCallbacks", "mLifecycleStateRequest"}) {
      Object value = optional(transaction, name);
      if (value instanceof List) {
        items.addAll((List<?>) value);
      } else if (value != null) {
        items.add(value);
      }
    }
    return items;
  }

  /** Choreographer.postCallback with CALLBACK_INPUT, a frame's first phase: all levels. */
  static void postFirstInFrame(Choreographer choreographer, Runnable callback) {
    call(method(Choreographer.class, "postCallback", 3), choreographer, 0, callback, null);
  }

  /** Choreographer.removeCallbacks: all levels. */
  static void removeFirstInFrame(Choreographer choreographer, Runnable callback) {
    call(method(Choreographer.class, "removeCallbacks", 3), choreographer, 0, callback, null);
  }

  /** Choreographer.mFrameScheduled: all levels. */
  static boolean isFrameScheduled(Choreographer choreographer) {
    return (Boolean) get(choreographer, "mFrameScheduled");
  }

  /** Activity.mResumed: all levels. */
  static boolean isResumed(android.app.Activity activity) {
    return (Boolean) read(field(android.app.Activity.class, "mResumed"), activity);
  }

  /** Choreographer.mLastFrameTimeNanos, which animators and views read: all levels. */
  static long frameTime(Choreographer choreographer) {
    return (Long) get(choreographer, "mLastFrameTimeNanos");
  }

  /** Also mFrameData.mFrameTimeNanos, which exists from 34 and drives animators from 37. */
  static void setFrameTime(Choreographer choreographer, long nanos) {
    set(choreographer, "mLastFrameTimeNanos", nanos);
    Object data = optional(choreographer, "mFrameData");
    if (data != null) {
      set(data, "mFrameTimeNanos", nanos);
    }
  }

  /**
   * Choreographer.mDisplayEventReceiver and its mTimestampNanos: all levels. From 34, its
   * mLastVsyncEventData.frameTimelinesLength, which on 34 is 0 until the first vsync: a frame would
   * throw.
   */
  static void runFrameNow(Choreographer choreographer) {
    Object receiver = get(choreographer, "mDisplayEventReceiver");
    set(receiver, "mTimestampNanos", Math.max(System.nanoTime(), frameTime(choreographer)));
    Object vsync = optional(receiver, "mLastVsyncEventData");
    if (vsync != null && Integer.valueOf(0).equals(optional(vsync, "frameTimelinesLength"))) {
      set(vsync, "frameTimelinesLength", 1);
    }
    ((Runnable) receiver).run();
  }

  /** AnimationUtils.sAnimationState and its three fields: from 26. Earlier levels run live. */
  static void setAnimationClock(boolean locked, long millis) {
    Field states = field(AnimationUtils.class, "sAnimationState");
    if (states != null) {
      Object state = ((ThreadLocal<?>) read(states, null)).get();
      set(state, "animationClockLocked", locked);
      set(state, "currentVsyncTimeMillis", millis);
      set(state, "lastReportedTimeMillis", 0L);
    }
  }

  /** View.ScrollabilityCache.scrollBarInterpolator: all levels. */
  static Object scrollBarFade(Runnable cache) {
    return get(cache, "scrollBarInterpolator");
  }

  static void setScrollBarFade(Runnable cache, android.graphics.Interpolator fade) {
    set(cache, "scrollBarInterpolator", fade);
  }

  /** WindowManagerGlobal.mViews under mLock: all levels. */
  static View[] roots() {
    Object global = call(method(type("android.view.WindowManagerGlobal"), "getInstance", 0), null);
    synchronized (get(global, "mLock")) {
      return ((List<?>) get(global, "mViews")).toArray(new View[0]);
    }
  }

  /** DecorView.mWindow from 24; before that, the decor is an inner class. Null for other roots. */
  static Window windowOf(View root) {
    if (!root.getClass().getName().endsWith("DecorView")) {
      return null;
    }
    Object window = optional(root, Build.VERSION.SDK_INT >= 24 ? "mWindow" : "this$0");
    return window instanceof Window ? (Window) window : null;
  }

  /** The outer object of PopupDecorView (from 23) or PopupViewContainer. Null for other roots. */
  static android.widget.PopupWindow popupOf(View root) {
    boolean isPopup = root.getClass().getName().startsWith("android.widget.PopupWindow$");
    return isPopup ? (android.widget.PopupWindow) get(root, "this$0") : null;
  }

  /** PopupWindow.mTouchInterceptor: all levels. */
  static View.OnTouchListener touchInterceptor(android.widget.PopupWindow popup) {
    return (View.OnTouchListener) get(popup, "mTouchInterceptor");
  }

  /** ViewRootImpl.mFallbackEventHandler, told of each key after the keyboard: all levels. */
  static Object fallbackHandler(View root) {
    return get(root.getParent(), "mFallbackEventHandler");
  }

  static void setFallbackHandler(View root, Object handler) {
    set(root.getParent(), "mFallbackEventHandler", handler);
  }

  static Class<?> fallbackHandlerType() {
    return type("android.view.FallbackEventHandler");
  }

  /** View.AttachInfo.mKeyDispatchState: all levels. */
  static void setKeyDispatchState(View root, android.view.KeyEvent.DispatcherState state) {
    set(get(root.getParent(), "mAttachInfo"), "mKeyDispatchState", state);
  }

  /** ViewRootImpl.mHandler: all levels. */
  static android.os.Handler handlerOf(View root) {
    return (android.os.Handler) get(root.getParent(), "mHandler");
  }

  /**
   * ViewRootImpl.mUpcomingWindowFocus, from 28; before that, the message carries it. Null if
   * mWindowFocusChanged says that it has been acted on.
   */
  static Boolean upcomingFocus(View root, Message message) {
    if (Build.VERSION.SDK_INT < 28) {
      return message.arg1 != 0;
    }
    boolean changed = (Boolean) get(root.getParent(), "mWindowFocusChanged");
    return changed ? (Boolean) get(root.getParent(), "mUpcomingWindowFocus") : null;
  }

  /** The same two fields, and mUpcomingInTouchMode: from 28. */
  static void setUpcomingFocus(View root, Boolean focus) {
    if (Build.VERSION.SDK_INT >= 28) {
      set(root.getParent(), "mWindowFocusChanged", focus != null);
      set(root.getParent(), "mUpcomingWindowFocus", Boolean.TRUE.equals(focus));
    }
  }

  static boolean upcomingTouchMode(View root, Message message) {
    return Build.VERSION.SDK_INT < 28
        ? message.arg2 != 0
        : (Boolean) get(root.getParent(), "mUpcomingInTouchMode");
  }

  static void setUpcomingTouchMode(View root, boolean inTouchMode) {
    if (Build.VERSION.SDK_INT >= 28) {
      set(root.getParent(), "mUpcomingInTouchMode", inTouchMode);
    }
  }

  /** ViewRootImpl.mCurScrollY, by which a window is panned clear of the keyboard: all levels. */
  static int pan(View root) {
    return (Integer) get(root.getParent(), "mCurScrollY");
  }

  /** ViewRootImpl.ensureTouchMode: all levels. */
  static void ensureTouchMode(View root, boolean inTouchMode) {
    call(method(root.getParent().getClass(), "ensureTouchMode", 1), root.getParent(), inTouchMode);
  }

  /** ViewRootImpl.enqueueInputEvent, at once, with the flag that skips the keyboard: all levels. */
  static void deliverAfterKeyboard(View root, InputEvent event) {
    Object viewRoot = root.getParent();
    call(method(viewRoot.getClass(), "enqueueInputEvent", 4), viewRoot, event, null, 1, true);
  }

  /**
   * What the soft keyboard calls: InputMethodManager.mServedInputConnectionWrapper through 30, and
   * mServedInputConnection after. Null if no view is being served.
   */
  static Object servedConnection(Object manager) {
    boolean old = field(manager.getClass(), "mServedInputConnectionWrapper") != null;
    return get(manager, old ? "mServedInputConnectionWrapper" : "mServedInputConnection");
  }

  /** Its mInputConnection, a SoftReference through 23; mInputConnectionRef from 35. */
  static Object innerConnection(Object served) {
    Object inner = optional(served, "mInputConnectionRef");
    if (inner != null) {
      return ((java.util.concurrent.atomic.AtomicReference<?>) inner).get();
    }
    inner = get(served, "mInputConnection");
    return inner instanceof java.lang.ref.Reference
        ? ((java.lang.ref.Reference<?>) inner).get()
        : inner;
  }

  @SuppressWarnings("unchecked")
  static void setInnerConnection(Object served, Object connection) {
    Object reference = optional(served, "mInputConnectionRef");
    if (reference != null) {
      ((java.util.concurrent.atomic.AtomicReference<Object>) reference).set(connection);
    } else {
      boolean soft = get(served, "mInputConnection") instanceof java.lang.ref.Reference;
      set(
          served,
          "mInputConnection",
          soft ? new java.lang.ref.SoftReference<>(connection) : connection);
    }
  }

  /**
   * The preferences that are open, by file or name: ContextImpl.sSharedPrefs through 23, and
   * sSharedPrefsCache after.
   */
  static Map<Object, Object> openPreferences() {
    Class<?> type = type("android.app.ContextImpl");
    Map<Object, Object> open = new java.util.HashMap<>();
    synchronized (type) {
      String name = Build.VERSION.SDK_INT >= 24 ? "sSharedPrefsCache" : "sSharedPrefs";
      Map<?, ?> packages = (Map<?, ?>) read(field(type, name), null);
      if (packages != null) {
        for (Object files : packages.values()) {
          open.putAll((Map<?, ?>) files);
        }
      }
    }
    return open;
  }

  /** AccessibilityNodeInfo.getChildId, whose upper half is the virtual view's id: all levels. */
  static int virtualChild(android.view.accessibility.AccessibilityNodeInfo node, int index) {
    return (int) ((Long) call(method(node.getClass(), "getChildId", 1), node, index) >> 32);
  }

  /** ActivityThread.currentApplication: all levels. */
  static android.app.Application application() {
    Class<?> type = type("android.app.ActivityThread");
    return (android.app.Application) call(method(type, "currentApplication", 0), null);
  }

  /** Unsafe.allocateInstance: all levels. No constructor runs. */
  static <T> T allocate(Class<T> type) {
    Class<?> unsafe = type("sun.misc.Unsafe");
    Object instance = read(field(unsafe, "theUnsafe"), null);
    return type.cast(call(method(unsafe, "allocateInstance", 1), instance, type));
  }

  /** Throwable.detailMessage: all levels. It is what {@code getMessage} may have added to. */
  static String detailOf(Throwable failure) {
    return (String) read(field(Throwable.class, "detailMessage"), failure);
  }

  /** Throwable's detailMessage, cause, stackTrace and suppressedExceptions: all levels. */
  static Throwable throwable(
      Class<? extends Throwable> type, String detail, Throwable cause, StackTraceElement[] frames) {
    Throwable failure = allocate(type);
    write(field(Throwable.class, "detailMessage"), failure, detail);
    write(field(Throwable.class, "cause"), failure, cause == null ? failure : cause);
    write(field(Throwable.class, "stackTrace"), failure, frames);
    write(field(Throwable.class, "suppressedExceptions"), failure, new ArrayList<>());
    return failure;
  }

  /** The constructors SensorEvent(int) and TriggerEvent(int): all levels. */
  static <T> T sized(Class<T> event, int values) {
    try {
      java.lang.reflect.Constructor<T> constructor = event.getDeclaredConstructor(int.class);
      constructor.setAccessible(true);
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException denied) {
      throw new Missing(event.getName() + "(int)");
    }
  }

  /** Location.setIsFromMockProvider: all levels. */
  static void markAsMock(android.location.Location fix) {
    call(method(android.location.Location.class, "setIsFromMockProvider", 1), fix, true);
  }

  /** Camera.openUninitialized: all levels. */
  @SuppressWarnings("deprecation")
  static android.hardware.Camera unopenedCamera() {
    return android.hardware.Camera.openUninitialized();
  }

  /** Camera.getEmptyParameters: all levels. */
  @SuppressWarnings("deprecation")
  static android.hardware.Camera.Parameters emptyCameraParameters() {
    return android.hardware.Camera.getEmptyParameters();
  }

  /** TotalCaptureResult(CameraMetadataNative, int), which refuses no entries: all levels. */
  static TotalCaptureResult blankResult(CaptureRequest request) {
    CameraMetadataNative entries = new CameraMetadataNative();
    entries.set(TotalCaptureResult.SENSOR_TIMESTAMP, 0L);
    TotalCaptureResult result = new TotalCaptureResult(entries, 0);
    set(result, "mRequest", request);
    return result;
  }

  /** CaptureFailure.mRequest: all levels. */
  static CaptureFailure blankFailure(CaptureRequest request) {
    CaptureFailure failure = allocate(CaptureFailure.class);
    set(failure, "mRequest", request);
    return failure;
  }

  /** ActivityThread.mBoundApplication.providers, which are this process's: all levels. */
  static List<String> ownAuthorities() {
    List<String> authorities = new ArrayList<>();
    List<?> providers = (List<?>) get(binding(), "providers");
    for (int i = 0; providers != null && i < providers.size(); i++) {
      String all = ((android.content.pm.ProviderInfo) providers.get(i)).authority;
      Collections.addAll(authorities, String.valueOf(all).split(";"));
    }
    return authorities;
  }

  /** ReceiverDispatcher.Args.mCurIntent: all levels. From 26 a lambda holds the Args. */
  static String broadcastAction(Runnable delivery) {
    Object args = delivery;
    if (field(delivery.getClass(), "mCurIntent") == null) {
      args = read((Field) accessible(delivery.getClass().getDeclaredFields()[0]), delivery);
    }
    Object intent = optional(args, "mCurIntent");
    return intent == null ? null : ((android.content.Intent) intent).getAction();
  }

  /** BroadcastReceiver.setPendingResult, with a result of TYPE_UNREGISTERED: all levels. */
  static void setPendingResult(android.content.BroadcastReceiver receiver, boolean sticky) {
    android.content.BroadcastReceiver.PendingResult result =
        allocate(android.content.BroadcastReceiver.PendingResult.class);
    set(result, "mType", 2);
    set(result, "mInitialStickyHint", sticky);
    receiver.setPendingResult(result);
  }

  /** Activity.onActivityResult, which is protected: all levels. */
  static void deliverResult(Object activity, int request, int code, Object data) {
    call(method(android.app.Activity.class, "onActivityResult", 3), activity, request, code, data);
  }

  /** An AuthenticationResult's mCryptoObject, from 23, and its mAuthenticationType, from 30. */
  static <T> T authenticated(Class<T> type, Object crypto, int kind) {
    T result = allocate(type);
    set(result, "mCryptoObject", crypto);
    if (field(type, "mAuthenticationType") != null) {
      set(result, "mAuthenticationType", kind);
    }
    return result;
  }

  /** The constructor Network(int): all levels. */
  static Object network(int id) {
    return new android.net.Network(id);
  }

  /** NetworkCapabilities.mNetworkCapabilities and mTransportTypes: all levels. */
  static List<Object> capabilityBits(Object all) {
    return java.util.Arrays.asList(get(all, "mNetworkCapabilities"), get(all, "mTransportTypes"));
  }

  static Object capabilities(List<?> bits, int down, int up) {
    Object all = new android.net.NetworkCapabilities();
    set(all, "mNetworkCapabilities", bits.get(0));
    set(all, "mTransportTypes", bits.get(1));
    set(all, "mLinkDownBandwidthKbps", down);
    set(all, "mLinkUpBandwidthKbps", up);
    return all;
  }

  /** LinkProperties' constructor and setters: hidden through 28, public after. */
  static Object link(String name, List<java.net.InetAddress> servers) {
    android.net.LinkProperties link = new android.net.LinkProperties();
    link.setInterfaceName(name);
    for (java.net.InetAddress server : servers) {
      link.addDnsServer(server);
    }
    return link;
  }

  /**
   * To any class but this one, a start from the launcher shows only the fields that are allowed.
   */
  static Field[] declaredFields(Class<?> type) {
    return type.getDeclaredFields();
  }

  /** Calls a method, and lets whatever it throws go on as it is. */
  static Object call(Method method, Object target, Object... args) {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException thrown) {
      throw Hidden.<RuntimeException>rethrow(thrown.getCause());
    } catch (IllegalAccessException denied) {
      throw new Missing(method.toString());
    }
  }

  /** A hidden member is not what this class says it is. */
  static final class Missing extends RuntimeException {
    private static final long serialVersionUID = 1;

    Missing(String member) {
      super("Android API " + Build.VERSION.SDK_INT + " does not give access to " + member);
    }
  }

  @SuppressWarnings("unchecked")
  static <T extends Throwable> T rethrow(Throwable failure) throws T {
    throw (T) failure;
  }

  private static Class<?> type(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  private static Object optional(Object target, String name) {
    Field field = field(target.getClass(), name);
    return field == null ? null : read(field, target);
  }

  private static Object get(Object target, String name) {
    return read(required(target, name), target);
  }

  private static Field required(Object target, String name) {
    Field field = field(target.getClass(), name);
    if (field == null) {
      throw new Missing(target.getClass().getName() + "." + name);
    }
    return field;
  }

  static Object read(Field field, Object target) {
    try {
      return field.get(target);
    } catch (IllegalAccessException denied) {
      throw new Missing(field.toString());
    }
  }

  private static void set(Object target, String name, Object value) {
    write(required(target, name), target, value);
  }

  static void write(Field field, Object target, Object value) {
    try {
      field.set(target, value);
    } catch (IllegalAccessException denied) {
      throw new Missing(field.toString());
    }
  }

  private static Field field(Class<?> owner, String name) {
    Object found = members(owner).get(name);
    for (Class<?> type = owner; found == null; type = type.getSuperclass()) {
      try {
        found = type == null ? ABSENT : accessible(type.getDeclaredField(name));
        members(owner).put(name, found);
      } catch (NoSuchFieldException inherited) {
        continue;
      }
      break;
    }
    return found == ABSENT ? null : (Field) found;
  }

  private static Method method(Class<?> owner, String name, int parameters) {
    Object found = members(owner).get(name);
    if (found == null) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterTypes().length == parameters) {
          members(owner).put(name, accessible(method));
          return method;
        }
      }
      throw new Missing(owner.getName() + "." + name);
    }
    return (Method) found;
  }

  private static Object accessible(java.lang.reflect.AccessibleObject member) {
    member.setAccessible(true);
    return member;
  }

  private static ConcurrentHashMap<String, Object> members(Class<?> owner) {
    if (!MEMBERS.containsKey(owner)) {
      MEMBERS.putIfAbsent(owner, new ConcurrentHashMap<>());
    }
    return MEMBERS.get(owner);
  }
}
