package reprise.runtime;

import android.content.res.Resources;
import android.text.method.PasswordTransformationMethod;
import android.view.View;
import android.view.ViewGroup;
import android.widget.Checkable;
import android.widget.ProgressBar;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;

/** What can be seen of a view, and a text listing of all that are on screen. */
final class Views {
  private Views() {}

  static List<View> children(View view) {
    List<View> children = new ArrayList<>();
    ViewGroup group = view instanceof ViewGroup ? (ViewGroup) view : null;
    for (int i = 0; group != null && i < group.getChildCount(); i++) {
      if (group.getChildAt(i).getVisibility() == View.VISIBLE) {
        children.add(group.getChildAt(i));
      }
    }
    return children;
  }

  /** Such as {@code com.example:id/save}. Null for no id, and for one generated at run time. */
  static String id(View view) {
    if (view.getId() >>> 24 == 0 || view.getId() == View.NO_ID) {
      return null;
    }
    try {
      return view.getResources().getResourceName(view.getId());
    } catch (Resources.NotFoundException invented) {
      return null;
    }
  }

  /** A password shows as it does on screen: its length alone. */
  static String text(View view) {
    if (!(view instanceof TextView)) {
      return null;
    }
    String text = String.valueOf(((TextView) view).getText());
    boolean secret =
        ((TextView) view).getTransformationMethod() instanceof PasswordTransformationMethod;
    return secret ? text.replaceAll("(?s).", "\u2022") : text;
  }

  static String description(View view) {
    CharSequence description = view.getContentDescription();
    return description == null ? null : description.toString();
  }

  static boolean isChecked(View view) {
    return view instanceof Checkable && ((Checkable) view).isChecked();
  }

  /** One line for each window and each visible view. */
  static String listing() {
    StringBuilder out = new StringBuilder();
    for (View root : Windows.shown()) {
      out.append("window ").append(Windows.name(root)).append('\n');
      list(root, 1, out);
    }
    return out.toString();
  }

  private static void list(View view, int depth, StringBuilder out) {
    indent(depth, out).append(view.getClass().getName());
    String id = id(view);
    out.append(id == null ? "" : " " + id.substring(id.indexOf(':') + 1));
    quote(text(view), out);
    quote(description(view), out);
    out.append(" at ").append(view.getLeft()).append(',').append(view.getTop());
    out.append(' ').append(view.getWidth()).append('x').append(view.getHeight());
    if (view.getScrollX() != 0 || view.getScrollY() != 0) {
      out.append(" scrolled ").append(view.getScrollX()).append(',').append(view.getScrollY());
    }
    if (view instanceof ProgressBar) {
      out.append(" progress ").append(((ProgressBar) view).getProgress());
    }
    out.append(view.isEnabled() ? "" : " disabled").append(isChecked(view) ? " checked" : "");
    out.append(view.isSelected() ? " selected" : "").append(view.isFocused() ? " focused" : "");
    out.append('\n');
    for (VirtualViews.Node node : VirtualViews.of(view)) {
      indent(depth + 1 + node.depth, out).append(node.info.getClassName());
      quote(node.text(), out);
      quote(node.description(), out);
      out.append(" at ").append(node.bounds.toShortString()).append('\n');
    }
    for (View child : children(view)) {
      list(child, depth + 1, out);
    }
  }

  private static StringBuilder indent(int depth, StringBuilder out) {
    for (int i = 0; i < depth; i++) {
      out.append(' ');
    }
    return out;
  }

  static void quote(String text, StringBuilder out) {
    if (text != null) {
      out.append(" \"")
          .append(text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r"));
      out.append('"');
    }
  }
}
