package reprise.runtime;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.AdapterView;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** Tells the host what is on screen, so that flows and the monkey can aim. */
final class Screen {
  private Screen() {}

  /** The app may start with the screen turned, by the user or by its own manifest. */
  @SuppressWarnings("deprecation")
  static boolean isTallWhenUpright() {
    android.view.Display display = Hidden.defaultDisplay();
    android.graphics.Point size = new android.graphics.Point();
    display.getRealSize(size);
    return (size.y >= size.x) == (display.getRotation() % 2 == 0);
  }

  static JSONObject describe() throws JSONException {
    Checkpoints.beforeLooking();
    JSONArray windows = new JSONArray();
    for (View root : Windows.shown()) {
      int[] origin = new int[2];
      root.getLocationOnScreen(origin);
      JSONObject node = node(root, origin);
      if (node != null) {
        JSONObject window = new JSONObject().put("name", Windows.name(root));
        window.put("focused", root.hasWindowFocus()).put("bounds", node.get("bounds"));
        windows.put(window.put("root", node));
      }
    }
    return new JSONObject().put("windows", windows);
  }

  /** Null for a view of which nothing shows. */
  private static JSONObject node(View view, int[] origin) throws JSONException {
    Rect bounds = new Rect();
    if (!view.getGlobalVisibleRect(bounds)) {
      return null;
    }
    bounds.offset(origin[0], origin[1]);
    JSONObject node = common(view.getClass().getName(), Views.id(view), bounds);
    node.put("text", orNull(Views.text(view))).put("description", orNull(Views.description(view)));
    node.put("hint", orNull(view instanceof TextView ? ((TextView) view).getHint() : null));
    boolean row = view.getParent() instanceof AdapterView;
    node.put("enabled", view.isEnabled()).put("clickable", view.isClickable() || row);
    node.put(
        "longClickable",
        view.isLongClickable() || (row && ((View) view.getParent()).isLongClickable()));
    node.put("scrollable", scrolls(view)).put("editable", view instanceof android.widget.EditText);
    node.put("focused", view.isFocused()).put("checked", Views.isChecked(view));
    node.put("selected", view.isSelected());
    node.put("inputType", view instanceof TextView ? ((TextView) view).getInputType() : 0);
    addVirtual(view, node);
    for (View child : Views.children(view)) {
      JSONObject shown = node(child, origin);
      if (shown != null) {
        node.getJSONArray("children").put(shown);
      }
    }
    return node;
  }

  private static boolean scrolls(View view) {
    return view.canScrollVertically(1)
        || view.canScrollVertically(-1)
        || view.canScrollHorizontally(1)
        || view.canScrollHorizontally(-1);
  }

  @SuppressWarnings("deprecation")
  private static void addVirtual(View view, JSONObject host) throws JSONException {
    List<JSONObject> parents = new ArrayList<>();
    parents.add(host);
    for (VirtualViews.Node virtual : VirtualViews.of(view)) {
      AccessibilityNodeInfo info = virtual.info;
      JSONObject node =
          common(String.valueOf(info.getClassName()), info.getViewIdResourceName(), virtual.bounds);
      node.put("text", orNull(virtual.text())).put("description", orNull(virtual.description()));
      node.put("hint", JSONObject.NULL).put("enabled", info.isEnabled());
      node.put("clickable", info.isClickable()).put("longClickable", info.isLongClickable());
      node.put("scrollable", info.isScrollable()).put("editable", info.isEditable());
      node.put("focused", info.isFocused()).put("checked", info.isChecked());
      node.put("selected", info.isSelected());
      parents.subList(virtual.depth + 1, parents.size()).clear();
      if (!virtual.bounds.isEmpty()) {
        parents.get(virtual.depth).getJSONArray("children").put(node);
      }
      parents.add(node);
    }
  }

  private static JSONObject common(String type, String id, Rect bounds) throws JSONException {
    JSONArray edges = new JSONArray().put(bounds.left).put(bounds.top);
    JSONObject node = new JSONObject().put("class", type).put("id", orNull(id));
    node.put("bounds", edges.put(bounds.right).put(bounds.bottom));
    return node.put("children", new JSONArray());
  }

  private static Object orNull(CharSequence text) {
    return text == null ? JSONObject.NULL : text.toString();
  }
}
