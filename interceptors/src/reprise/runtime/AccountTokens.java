package reprise.runtime;

import android.accounts.Account;
import android.accounts.AccountManager;
import android.accounts.AccountManagerCallback;
import android.accounts.AccountManagerFuture;
import android.accounts.OperationCanceledException;
import android.app.Activity;
import android.os.Bundle;
import android.os.Handler;
import java.util.concurrent.TimeUnit;

/** Tokens that AccountManager gives through a future. Its other calls are plain downcalls. */
public final class AccountTokens implements AccountManagerFuture<Bundle> {
  private final String question;

  /** Null on replay. */
  private volatile AccountManagerFuture<Bundle> real;

  private AccountTokens(String type) {
    question = "token " + type;
  }

  /** The callback without its argument, which is this future. */
  public interface Done {
    void done();
  }

  private interface Request {
    AccountManagerFuture<Bundle> make(AccountManagerCallback<Bundle> callback);
  }

  public static AccountManagerFuture<Bundle> getAuthToken(
      int site,
      AccountManager accounts,
      Account account,
      String type,
      Bundle options,
      Activity activity,
      AccountManagerCallback<Bundle> callback,
      Handler handler)
      throws Throwable {
    Request request =
        ours -> accounts.getAuthToken(account, type, options, activity, ours, handler);
    return new AccountTokens(type).start(site, callback, request);
  }

  public static AccountManagerFuture<Bundle> getAuthToken(
      int site,
      AccountManager accounts,
      Account account,
      String type,
      Bundle options,
      boolean notifies,
      AccountManagerCallback<Bundle> callback,
      Handler handler)
      throws Throwable {
    Request request =
        ours -> accounts.getAuthToken(account, type, options, notifies, ours, handler);
    return new AccountTokens(type).start(site, callback, request);
  }

  private AccountTokens start(int site, AccountManagerCallback<Bundle> callback, Request request)
      throws Throwable {
    Done relay = Relay.to(site, Done.class, Relay.DIRECT, (Done) () -> callback.run(this));
    AccountManagerCallback<Bundle> ours =
        future -> {
          real = future;
          relay.done();
        };
    Answers.Effect make =
        () ->
            real =
                Reach.BELONGINGS.isGranted() ? request.make(callback == null ? null : ours) : null;
    Downcall.make(site, "-l:V", new Object[] {null, relay}, Answers.of(make)::get);
    return this;
  }

  @Override
  public Bundle getResult() {
    return result(() -> real.getResult());
  }

  @Override
  public Bundle getResult(long time, TimeUnit unit) {
    return result(() -> real.getResult(time, unit));
  }

  private Bundle result(Answers.Source get) {
    Answers.Source live =
        () -> {
          if (real == null) {
            throw new OperationCanceledException();
          }
          return Forms.toValue(get.get());
        };
    return (Bundle) Forms.toObject(Answers.await(question, live, live));
  }

  @Override
  public boolean cancel(boolean interrupts) {
    return (Boolean)
        Answers.ask("cancel " + question, () -> real != null && real.cancel(interrupts));
  }

  @Override
  public boolean isCancelled() {
    return (Boolean) Answers.ask("cancelled " + question, () -> real == null || real.isCancelled());
  }

  @Override
  public boolean isDone() {
    return (Boolean) Answers.ask("done " + question, () -> real == null || real.isDone());
  }
}
