package reprise.simulator.link;

import java.util.ArrayList;
import java.util.List;

/** Says what becomes of each framework class's native methods, unless they are replaced. */
public final class NativeClasses {
  /** From this level, Android's jar holds a build of its native library for the host. */
  public static final int FIRST_API_WITH_LIBRARY = 35;

  /** Classes that the host build of Android's native library implements, outside graphics. */
  public static final List<String> CORE =
      within(
          "android.",
          """
          animation.PropertyValuesHolder content.res.ApkAssets content.res.AssetManager
          content.res.StringBlock content.res.XmlBlock database.CursorWindow
          database.sqlite.SQLiteConnection database.sqlite.SQLiteRawStatement text.AndroidCharacter
          view.MotionEvent view.VelocityTracker
          """,
          "com.android.internal.util.VirtualRefBasePtr",
          "libcore.util.NativeAllocationRegistry");

  /** The graphics classes that it implements. */
  public static final List<String> GRAPHICS =
      within(
          "android.graphics.",
          """
          Bitmap BitmapFactory BitmapRegionDecoder ByteBufferStreamAdaptor Camera Canvas
          CanvasProperty Color ColorFilter ColorSpace CreateJavaOutputStreamAdaptor DrawFilter
          FontFamily Gainmap Graphics ImageDecoder Interpolator MaskFilter Matrix NinePatch Paint
          Path PathEffect PathIterator PathMeasure Picture RecordingCanvas Region RenderEffect
          RenderNode Shader Typeface YuvImage animation.NativeInterpolatorFactory
          animation.RenderNodeAnimator drawable.AnimatedVectorDrawable
          drawable.AnimatedImageDrawable drawable.VectorDrawable fonts.Font fonts.FontFamily
          text.GraphemeBreak text.LineBreaker text.MeasuredText text.TextRunShaper
          """,
          "android.util.PathParser");

  /** Classes whose natives only trace, tune or composite, so that doing nothing is right. */
  private static final List<String> INERT =
      within(
          "android.",
          """
app.Activity app.ActivityThread app.PropertyInvalidatedCache database.sqlite.SQLiteDebug
database.sqlite.SQLiteGlobal ddm.DdmHandleAppName graphics.BLASTBufferQueue
graphics.HardwareRenderer graphics.HardwareRendererObserver graphics.SurfaceTexture
media.AudioPortEventHandler media.AudioSystem media.MediaMetadataRetriever
media.MediaPlayer media.MediaRecorder media.SoundPool media.ToneGenerator
media.audiopolicy.AudioProductStrategy media.audiopolicy.AudioVolumeGroup
net.NetworkUtils net.TrafficStats os.Binder os.Debug os.FileObserver
os.GraphicsEnvironment os.MessageQueue os.Parcel os.PerfettoTrace
os.PerfettoTrackEventExtra os.Process os.SELinux os.SystemProperties os.Trace
text.Hyphenator tracing.perfetto.DataSource tracing.perfetto.Producer util.EventLog
util.Log util.StatsLog view.DisplayEventReceiver view.InputChannel view.InputEventReceiver
view.InputEventSender view.KeyCharacterMap view.Surface view.SurfaceControl
view.SurfaceSession view.TextureView view.ThreadedRenderer view.WindowManagerGlobal
window.InputTransferToken drm.DrmManagerClient
""",
          "com.android.internal.os.ApplicationSharedMemory",
          "com.android.internal.os.BinderInternal",
          "com.android.internal.os.DebugStore",
          "com.android.internal.os.RuntimeInit",
          "dalvik.system.VMDebug",
          "dalvik.system.VMRuntime",
          "dalvik.system.VMStack",
          "org.apache.harmony.dalvik.ddmc.DdmServer");

  private NativeClasses() {}

  /** Whether the native library will bind the class's natives when it is loaded. */
  static boolean inLibrary(String name) {
    String outer = outermost(name);
    return !INERT.contains(outer)
        && (CORE.contains(outer) || GRAPHICS.contains(outer) || isDrawing(outer));
  }

  static boolean inert(String name) {
    return INERT.contains(outermost(name));
  }

  /** The library binds whole families, such as every shader, under one of the names above. */
  private static boolean isDrawing(String name) {
    return name.startsWith("android.graphics.")
        && !name.matches(".*\\.(pdf\\..*|Movie|Mesh.*|GraphicBuffer|HardwareBufferRenderer)");
  }

  private static String outermost(String name) {
    return name.replace('/', '.').split("\\$")[0];
  }

  private static List<String> within(String prefix, String names, String... others) {
    List<String> all = new ArrayList<>(List.of(others));
    for (String name : names.strip().split("\\s+")) {
      all.add(prefix + name);
    }
    return List.copyOf(all);
  }
}
