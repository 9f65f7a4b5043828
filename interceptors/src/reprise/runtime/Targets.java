package reprise.runtime;

import android.graphics.PointF;
import android.graphics.Rect;
import android.text.TextUtils;
import android.view.View;
import android.widget.AdapterView;
import java.util.ArrayList;
import java.util.List;

/**
 * Describes the view that a touch hit, and finds it again in another build or on another screen.
 */
final class Targets {
  private Targets() {}

  /** A view, or a virtual one inside it, with its place in the window. */
  private static final class Candidate {
    View view;
    String id;
    String type;
    String text;
    String path;
    final Rect bounds = new Rect();

    boolean isAt(float x, float y) {
      Rect visible = new Rect();
      return bounds.contains((int) x, (int) y)
          && view.getGlobalVisibleRect(visible)
          && visible.contains((int) x, (int) y);
    }
  }

  /** The last view drawn at a point of the window that has an id or a text, or is clickable. */
  static Struct at(View root, float x, float y) {
    Candidate hit = null;
    for (Candidate candidate : candidates(root)) {
      boolean telling = candidate.text != null || candidate.view.isClickable();
      boolean inside = hit == null || candidate.path.startsWith(hit.path);
      if (candidate.isAt(x, y)
          && (telling || (inside && candidate.id != null && !isTelling(hit)))) {
        hit = candidate;
      }
    }
    if (hit == null) {
      return null;
    }
    Struct target = new Struct("view").with("id", hit.id).with("class", hit.type);
    target.with("text", hit.text).with("path", hit.path);
    target.with("x", (x - hit.bounds.left) / hit.bounds.width());
    target.with("y", (y - hit.bounds.top) / hit.bounds.height());
    for (View view = hit.view; view.getParent() instanceof View; view = (View) view.getParent()) {
      if (view.getParent() instanceof AdapterView) {
        AdapterView<?> list = (AdapterView<?>) view.getParent();
        return target.with("list", Views.id(list)).with("row", list.getPositionForView(view));
      }
    }
    return target;
  }

  private static boolean isTelling(Candidate candidate) {
    return candidate != null && (candidate.text != null || candidate.view.isClickable());
  }

  static boolean isSame(Struct recorded, Struct now) {
    return now != null
        && TextUtils.equals(recorded.text("path"), now.text("path"))
        && TextUtils.equals(recorded.text("text"), now.text("text"));
  }

  static String describe(Struct target) {
    String text = target.text("text");
    String id = target.text("id");
    return text != null ? '"' + text + '"' : id != null ? id : "the " + target.text("class");
  }

  /** Where to touch the target now, or null. If it has to be scrolled to, a later call finds it. */
  static PointF locate(View root, Struct target) {
    List<Candidate> candidates = candidates(root);
    Candidate best = null;
    int bestScore = 0;
    for (Candidate candidate : candidates) {
      int score = score(candidate, target);
      if (score > bestScore) {
        best = candidate;
        bestScore = score;
      }
    }
    if (best == null) {
      scrollToRow(candidates, target);
      return null;
    }
    Rect bounds = best.bounds;
    float x = bounds.left + target.real("x") * bounds.width();
    float y = bounds.top + target.real("y") * bounds.height();
    if (!best.isAt(x, y)) {
      best.view.requestRectangleOnScreen(
          new Rect(0, 0, best.view.getWidth(), best.view.getHeight()), true);
      return null;
    }
    return new PointF(x, y);
  }

  /**
   * Zero for a view that cannot be the target. A row is known by its text: its id is every row's.
   */
  private static int score(Candidate candidate, Struct target) {
    String id = target.text("id");
    String text = target.text("text");
    boolean sameId = id != null && id.equals(candidate.id);
    boolean sameText = text != null && text.equals(candidate.text);
    boolean samePlace = candidate.path.equals(target.text("path"));
    boolean sameType = candidate.type.equals(target.text("class"));
    boolean fits =
        sameText
            || (sameId && (text == null || target.get("row") == null))
            || (id == null && text == null && samePlace && sameType);
    return fits
        ? (sameId ? 8 : 0) + (sameText ? 4 : 0) + (samePlace ? 2 : 0) + (sameType ? 1 : 0)
        : 0;
  }

  private static void scrollToRow(List<Candidate> candidates, Struct target) {
    for (Candidate candidate : candidates) {
      if (target.get("row") != null
          && candidate.view instanceof android.widget.AbsListView
          && TextUtils.equals(candidate.id, target.text("list"))) {
        AdapterView<?> list = (AdapterView<?>) candidate.view;
        int row = target.integer("row");
        if (row < list.getFirstVisiblePosition() || row > list.getLastVisiblePosition()) {
          list.setSelection(row);
        }
      }
    }
  }

  private static List<Candidate> candidates(View root) {
    List<Candidate> all = new ArrayList<>();
    int[] origin = new int[2];
    root.getLocationOnScreen(origin);
    collect(root, "", origin, all);
    return all;
  }

  private static void collect(View view, String path, int[] origin, List<Candidate> all) {
    int[] corner = new int[2];
    view.getLocationInWindow(corner);
    Candidate candidate = add(view, path, Views.text(view), Views.description(view), all);
    candidate.id = Views.id(view);
    candidate.type = view.getClass().getName();
    candidate.bounds.set(0, 0, view.getWidth(), view.getHeight());
    candidate.bounds.offset(corner[0], corner[1]);
    int index = 0;
    for (VirtualViews.Node node : VirtualViews.of(view)) {
      candidate = add(view, path + "/v" + index++, node.text(), node.description(), all);
      candidate.id = node.info.getViewIdResourceName();
      candidate.type = String.valueOf(node.info.getClassName());
      candidate.bounds.set(node.bounds);
      candidate.bounds.offset(-origin[0], -origin[1]);
    }
    index = 0;
    for (View child : Views.children(view)) {
      collect(child, path + "/" + index++, origin, all);
    }
  }

  private static Candidate add(
      View view, String path, String text, String description, List<Candidate> all) {
    Candidate candidate = new Candidate();
    candidate.view = view;
    candidate.path = path;
    candidate.text = !TextUtils.isEmpty(text) ? text : description;
    all.add(candidate);
    return candidate;
  }
}
