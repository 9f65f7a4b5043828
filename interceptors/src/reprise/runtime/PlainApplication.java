package reprise.runtime;

import android.app.Application;

/** Boots the runtime in an app that declares no Application class of its own. */
public final class PlainApplication extends Application {
  static {
    Hooks.boot();
  }
}
