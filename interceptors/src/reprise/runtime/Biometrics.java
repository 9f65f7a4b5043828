package reprise.runtime;

import android.hardware.biometrics.BiometricPrompt;
import android.os.CancellationSignal;
import android.os.Handler;
import java.util.concurrent.Executor;

/**
 * Biometric prompts. What came of one is an upcall; a replay shows no prompt.
 *
 * <p>A success hands the app back the cipher that it passed in, so it cannot be a plain value.
 */
@SuppressWarnings("deprecation")
public final class Biometrics {
  private static final int SUCCEEDED = 0;
  private static final int FAILED = 1;
  private static final int ERROR = 2;
  private static final int HELP = 3;

  private Biometrics() {}

  /** The four callbacks as one. */
  public interface Outcome {
    void tell(int what, int code, String text);
  }

  private static String text(CharSequence words) {
    return words == null ? null : words.toString();
  }

  private static void start(int site, Outcome relay, Answers.Effect real) throws Throwable {
    Downcall.make(site, "-l:V", new Object[] {null, relay}, Answers.of(real)::get);
  }

  /** From API 28. */
  public static final class Prompt {
    private Prompt() {}

    public static void authenticate(
        int site,
        BiometricPrompt prompt,
        CancellationSignal cancel,
        Executor executor,
        BiometricPrompt.AuthenticationCallback callback)
        throws Throwable {
      Outcome relay = Relay.to(site, Outcome.class, executor, outcome(null, callback));
      start(site, relay, () -> prompt.authenticate(cancel, Relay.DIRECT, callback(relay)));
    }

    public static void authenticate(
        int site,
        BiometricPrompt prompt,
        BiometricPrompt.CryptoObject crypto,
        CancellationSignal cancel,
        Executor executor,
        BiometricPrompt.AuthenticationCallback callback)
        throws Throwable {
      Outcome relay = Relay.to(site, Outcome.class, executor, outcome(crypto, callback));
      start(site, relay, () -> prompt.authenticate(crypto, cancel, Relay.DIRECT, callback(relay)));
    }

    private static BiometricPrompt.AuthenticationCallback callback(Outcome relay) {
      return new BiometricPrompt.AuthenticationCallback() {
        @Override
        public void onAuthenticationSucceeded(BiometricPrompt.AuthenticationResult result) {
          boolean typed = android.os.Build.VERSION.SDK_INT >= 30;
          relay.tell(SUCCEEDED, typed ? result.getAuthenticationType() : 0, null);
        }

        @Override
        public void onAuthenticationFailed() {
          relay.tell(FAILED, 0, null);
        }

        @Override
        public void onAuthenticationError(int code, CharSequence words) {
          relay.tell(ERROR, code, text(words));
        }

        @Override
        public void onAuthenticationHelp(int code, CharSequence words) {
          relay.tell(HELP, code, text(words));
        }
      };
    }

    private static Outcome outcome(Object crypto, BiometricPrompt.AuthenticationCallback app) {
      return (what, code, text) -> {
        if (what == SUCCEEDED) {
          app.onAuthenticationSucceeded(
              Hidden.authenticated(BiometricPrompt.AuthenticationResult.class, crypto, code));
        } else if (what == FAILED) {
          app.onAuthenticationFailed();
        } else if (what == ERROR) {
          app.onAuthenticationError(code, text);
        } else {
          app.onAuthenticationHelp(code, text);
        }
      };
    }
  }

  /** From API 23. */
  public static final class Fingerprint {
    private Fingerprint() {}

    public static void authenticate(
        int site,
        android.hardware.fingerprint.FingerprintManager reader,
        android.hardware.fingerprint.FingerprintManager.CryptoObject crypto,
        CancellationSignal cancel,
        int flags,
        android.hardware.fingerprint.FingerprintManager.AuthenticationCallback callback,
        Handler handler)
        throws Throwable {
      Outcome relay = Relay.to(site, Outcome.class, Relay.DIRECT, outcome(crypto, callback));
      start(
          site, relay, () -> reader.authenticate(crypto, cancel, flags, callback(relay), handler));
    }

    private static android.hardware.fingerprint.FingerprintManager.AuthenticationCallback callback(
        Outcome relay) {
      return new android.hardware.fingerprint.FingerprintManager.AuthenticationCallback() {
        @Override
        public void onAuthenticationSucceeded(
            android.hardware.fingerprint.FingerprintManager.AuthenticationResult result) {
          relay.tell(SUCCEEDED, 0, null);
        }

        @Override
        public void onAuthenticationFailed() {
          relay.tell(FAILED, 0, null);
        }

        @Override
        public void onAuthenticationError(int code, CharSequence words) {
          relay.tell(ERROR, code, text(words));
        }

        @Override
        public void onAuthenticationHelp(int code, CharSequence words) {
          relay.tell(HELP, code, text(words));
        }
      };
    }

    private static Outcome outcome(
        Object crypto, android.hardware.fingerprint.FingerprintManager.AuthenticationCallback app) {
      return (what, code, text) -> {
        if (what == SUCCEEDED) {
          app.onAuthenticationSucceeded(
              Hidden.authenticated(
                  android.hardware.fingerprint.FingerprintManager.AuthenticationResult.class,
                  crypto,
                  code));
        } else if (what == FAILED) {
          app.onAuthenticationFailed();
        } else if (what == ERROR) {
          app.onAuthenticationError(code, text);
        } else {
          app.onAuthenticationHelp(code, text);
        }
      };
    }
  }
}
