package reprise.runtime;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What a view that draws its own content, as Compose does, tells accessibility services of it. */
final class VirtualViews {
  private static final int DEEPEST = 200;

  private static final IdentityTable<Boolean> ASKED = new IdentityTable<>();

  private VirtualViews() {}

  static final class Node {
    AccessibilityNodeInfo info;
    int depth;

    /** On the screen. */
    final Rect bounds = new Rect();

    String text() {
      String text = info.getText() == null ? null : info.getText().toString();
      return text != null && info.isPassword() ? text.replaceAll("(?s).", "\u2022") : text;
    }

    String description() {
      return info.getContentDescription() == null ? null : info.getContentDescription().toString();
    }
  }

  /** Parents before their children. Empty for the framework's own views. */
  static List<Node> of(View view) {
    AccessibilityNodeProvider provider = provider(view);
    if (provider == null) {
      return Collections.emptyList();
    }
    ASKED.put(view, true);
    List<Node> nodes = new ArrayList<>();
    addChildren(provider, provider.createAccessibilityNodeInfo(View.NO_ID), 0, nodes);
    return nodes;
  }

  /** Whether this view or one inside it has a provider that has never been asked. */
  static boolean hasUnasked(View view) {
    if (ASKED.get(view) == null && provider(view) != null) {
      return true;
    }
    for (View child : Views.children(view)) {
      if (hasUnasked(child)) {
        return true;
      }
    }
    return false;
  }

  private static AccessibilityNodeProvider provider(View view) {
    boolean apps = view.getClass().getClassLoader() == VirtualViews.class.getClassLoader();
    return apps ? view.getAccessibilityNodeProvider() : null;
  }

  private static void addChildren(
      AccessibilityNodeProvider provider, AccessibilityNodeInfo parent, int depth, List<Node> to) {
    for (int i = 0; parent != null && depth < DEEPEST && i < parent.getChildCount(); i++) {
      int id = Hidden.virtualChild(parent, i);
      // A real view among the children is reached through the view tree instead.
      boolean real = id == View.NO_ID || id == Integer.MAX_VALUE;
      Node node = new Node();
      node.info = real ? null : provider.createAccessibilityNodeInfo(id);
      if (node.info != null) {
        node.depth = depth;
        node.info.getBoundsInScreen(node.bounds);
        to.add(node);
        addChildren(provider, node.info, depth + 1, to);
      }
    }
  }
}
