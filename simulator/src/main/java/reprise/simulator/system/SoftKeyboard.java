package reprise.simulator.system;

import android.os.Binder;
import android.os.Build;
import android.view.inputmethod.EditorInfo;
import android.view.inputmethod.ImeTracker;
import com.android.internal.inputmethod.InputConnectionCommandHeader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import reprise.simulator.link.Members;

/**
 * The input method service, with a keyboard that takes no room on the screen. Like a real one, it
 * edits through the focused view's remote {@code InputConnection}, from a binder thread.
 */
final class SoftKeyboard {
  private final Client client;
  private Object connection;
  private int options;
  private int actionId;
  private int session;
  private int sequence;

  SoftKeyboard(Client client) {
    this.client = client;
  }

  void processDied() {
    connection = null;
  }

  /** Types into the focused editor; false if there is none. */
  boolean commit(String text) {
    return edit("commitText", text, 1);
  }

  /** Presses the action key; false if the editor has no action, so that it is a plain Enter. */
  boolean performAction() {
    int action = actionId != 0 ? actionId : options & EditorInfo.IME_MASK_ACTION;
    boolean plain =
        action == EditorInfo.IME_ACTION_NONE
            || (options & EditorInfo.IME_FLAG_NO_ENTER_ACTION) != 0;
    return !plain && edit("performEditorAction", action);
  }

  public Object startInputOrWindowGainedFocus(EditorInfo editor, Call call) {
    Object app = call.arguments()[1];
    if (editor != null) {
      int index = Arrays.asList(call.type().parameterArray()).indexOf(EditorInfo.class);
      connection = call.arguments()[index + 1];
      invalidateInput(editor, 0);
    }
    if (sequence++ == 0 || editor != null) {
      client.send(() -> Members.call(app, "setActive", true, false));
    }
    boolean modern = Build.VERSION.SDK_INT >= 33;
    String internal = modern ? "com.android.internal.inputmethod." : "com.android.internal.view.";
    Object keyboard = Endpoint.of(Members.type(internal + "IInputMethodSession"), this);
    Object result =
        Members.make(
            Members.type(internal + "InputBindResult"),
            0,
            keyboard,
            "simulator/.Keyboard",
            sequence);
    if (call.type().returnType() == void.class) {
      int request = call.last(int.class, 0);
      client.send(() -> Members.call(app, "onStartInputResult", result, request));
    }
    return result;
  }

  public void startInputOrWindowGainedFocusAsync(EditorInfo editor, Call call) {
    startInputOrWindowGainedFocus(editor, call);
  }

  /** The app changed the text itself, and edits must name the new session to be heard. */
  public void invalidateInput(EditorInfo editor, int newSession) {
    options = editor.imeOptions;
    actionId = editor.actionId;
    session = newSession;
  }

  public boolean showSoftInput() {
    return true;
  }

  public boolean hideSoftInput() {
    return true;
  }

  public Object getImeTrackerService(Call call) {
    return Endpoint.of(call.type().returnType(), this);
  }

  public Object onStart(String tag) {
    return Members.make(ImeTracker.Token.class, new Binder(), tag);
  }

  private boolean edit(String method, Object... arguments) {
    Object target = connection;
    if (target == null) {
      return false;
    }
    List<Object> all = new ArrayList<>(List.of(arguments));
    if (Build.VERSION.SDK_INT >= 33) {
      all.add(new InputConnectionCommandHeader(session));
    }
    client.send(() -> Members.call(target, method, all.toArray()));
    return true;
  }
}
