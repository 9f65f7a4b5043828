package reprise.runtime;

import android.text.InputType;
import android.text.method.PasswordTransformationMethod;
import android.view.KeyEvent;
import android.view.View;
import android.widget.TextView;

/** Marks what is typed into a password field, by which the host knows it for a secret. */
final class Passwords {
  private Passwords() {}

  /** Adds the field's identity, so that the keystrokes of two fields are not joined. */
  static Struct mark(Struct input, KeyEvent key) {
    View root = Windows.focused();
    View field = root == null ? null : root.findFocus();
    if (field != null && isPassword(field)) {
      input.with("password", field.getId() + "@" + field.getTop());
      if (key != null) {
        input.with("character", key.getUnicodeChar());
      }
    }
    return input;
  }

  private static boolean isPassword(View field) {
    if (field instanceof TextView) {
      TextView text = (TextView) field;
      int type = text.getInputType() & (InputType.TYPE_MASK_CLASS | InputType.TYPE_MASK_VARIATION);
      return text.getTransformationMethod() instanceof PasswordTransformationMethod
          || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD)
          || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD)
          || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD)
          || type == (InputType.TYPE_CLASS_NUMBER | InputType.TYPE_NUMBER_VARIATION_PASSWORD);
    }
    return (Boolean) Answers.unrecorded(() -> hasFocusedPassword(field));
  }

  private static boolean hasFocusedPassword(View host) {
    for (VirtualViews.Node node : VirtualViews.of(host)) {
      if (node.info.isFocused() && node.info.isPassword()) {
        return true;
      }
    }
    return false;
  }
}
