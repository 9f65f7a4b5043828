package reprise.simulator.natives;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.AndroidSdkShadowMatcher;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.annotation.ResourcesMode;
import org.robolectric.annotation.SQLiteMode;
import org.robolectric.config.ConfigurationRegistry;
import org.robolectric.internal.ShadowProvider;
import org.robolectric.internal.bytecode.Interceptors;
import org.robolectric.internal.bytecode.InvokeDynamicSupport;
import org.robolectric.internal.bytecode.RobolectricInternals;
import org.robolectric.internal.bytecode.ShadowInvalidator;
import org.robolectric.internal.bytecode.ShadowMap;
import org.robolectric.internal.bytecode.ShadowWrangler;
import org.robolectric.nativeruntime.DefaultNativeRuntimeLoader;
import org.robolectric.pluginapi.NativeRuntimeLoader;
import reprise.simulator.link.Image;
import reprise.simulator.link.Members;

/** Starts as much of Robolectric as the shadowed classes of an API level below 35 need. */
final class ShadowRuntime {
  private ShadowRuntime() {}

  static void start(int api) {
    Members.set(RuntimeEnvironment.class, "apiLevel", api);
    ConfigurationRegistry.instance =
        new ConfigurationRegistry(
            Map.of(
                GraphicsMode.Mode.class, GraphicsMode.Mode.NATIVE,
                SQLiteMode.Mode.class, SQLiteMode.Mode.NATIVE,
                ResourcesMode.Mode.class, ResourcesMode.Mode.BINARY));
    ShadowProvider all = (ShadowProvider) Members.make(Members.type("org.robolectric.Shadows"));
    ShadowMap shadows = ShadowMap.createFromShadowProviders(List.of(all));
    Interceptors none = new Interceptors();
    Members.set(InvokeDynamicSupport.class, "INTERCEPTORS", none);
    Members.set(RobolectricInternals.class, "shadowInvalidator", new ShadowInvalidator());
    Members.set(RobolectricInternals.class, "classLoader", ShadowRuntime.class.getClassLoader());
    Members.set(
        RobolectricInternals.class,
        "classHandler",
        new ShadowWrangler(shadows, new AndroidSdkShadowMatcher(api), none, List.of()));
    // The library and the fonts are in the image already, so there is nothing to unpack.
    System.setProperty("robolectric.nativeruntime.fontdir", Image.path("fonts/"));
    Members.<AtomicReference<NativeRuntimeLoader>>get(
            DefaultNativeRuntimeLoader.class, "nativeRuntimeLoader")
        .set(() -> {});
  }
}
