package reprise.runtime;

import android.app.Instrumentation;

/**
 * The instrumentation under which the host starts the app. It does nothing: being instrumented is
 * what lifts the hidden API checks and keeps the process from being killed.
 */
public final class Launcher extends Instrumentation {}
