package reprise.runtime;

import android.content.ClipData;
import android.content.ComponentName;
import android.content.Intent;
import android.net.Uri;
import android.os.Bundle;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** The forms of an intent and of a clip, field by field: a parcel's bytes suit only one Android. */
final class IntentForm {
  static final String TYPE = "Intent";
  static final String CLIP = "ClipData";

  private IntentForm() {}

  static Struct toValue(Intent intent, int depth) {
    if (intent == null) {
      return null;
    }
    ComponentName component = intent.getComponent();
    Struct struct = new Struct(TYPE).with("action", intent.getAction());
    struct.with("data", intent.getDataString()).with("type", intent.getType());
    struct.with("package", intent.getPackage()).with("flags", intent.getFlags());
    struct.with("component", component == null ? null : component.flattenToString());
    if (intent.getCategories() != null) {
      struct.with("categories", new ArrayList<>(new TreeSet<>(intent.getCategories())));
    }
    Bundle extras = intent.getExtras();
    struct.with("extras", extras == null ? null : extras(extras, depth));
    return struct.with("clip", intent.getClipData() == null ? null : toValue(intent.getClipData()));
  }

  /** An extra that has no form, such as a binder, is named and left out. The bundle is a copy. */
  @SuppressWarnings("deprecation")
  private static Struct extras(Bundle extras, int depth) {
    Struct struct = new Struct("Bundle");
    extras.setClassLoader(IntentForm.class.getClassLoader());
    try {
      for (String key : new TreeSet<>(extras.keySet())) {
        try {
          struct.with(key, Forms.toValue(extras.get(key), depth));
        } catch (Forms.Unknown unknown) {
          leaveOut("a " + unknown.getMessage() + " in the extra " + key);
        }
      }
    } catch (RuntimeException foreign) {
      leaveOut("the extras of an intent (" + foreign + ")");
    }
    return struct;
  }

  private static void leaveOut(String what) {
    if (!Session.mode.followsValues()) {
      Session.deviate(Deviation.NOT_ENCODABLE, 0, what);
    }
  }

  static Intent toIntent(Struct struct) {
    return struct == null ? null : overlay(new Intent(), struct);
  }

  /** Gives an intent what was recorded. It keeps any extras that were not. */
  static Intent overlay(Intent intent, Struct struct) {
    String component = struct.text("component");
    intent.setAction(struct.text("action")).setFlags(struct.integer("flags"));
    intent.setDataAndType(uri(struct.text("data")), struct.text("type"));
    intent.setComponent(component == null ? null : ComponentName.unflattenFromString(component));
    if (intent.getSelector() == null) {
      intent.setPackage(struct.text("package"));
    }
    if (struct.get("categories") != null) {
      for (Object category : struct.list("categories")) {
        intent.addCategory((String) category);
      }
    }
    if (struct.get("extras") != null) {
      intent.putExtras((Bundle) Forms.toObject(struct.get("extras")));
    }
    intent.setClipData(struct.get("clip") == null ? null : toClip((Struct) struct.get("clip")));
    return intent;
  }

  static Struct toValue(ClipData clip) {
    List<Object> types = new ArrayList<>();
    for (int i = 0; i < clip.getDescription().getMimeTypeCount(); i++) {
      types.add(clip.getDescription().getMimeType(i));
    }
    List<Object> items = new ArrayList<>();
    for (int i = 0; i < clip.getItemCount(); i++) {
      ClipData.Item item = clip.getItemAt(i);
      Struct struct = new Struct("item").with("text", text(item.getText()));
      items.add(struct.with("html", item.getHtmlText()).with("uri", text(item.getUri())));
    }
    Struct struct = new Struct(CLIP).with("label", text(clip.getDescription().getLabel()));
    return struct.with("types", types).with("items", items);
  }

  static ClipData toClip(Struct struct) {
    ClipData clip = null;
    for (Object value : struct.list("items")) {
      Struct each = (Struct) value;
      ClipData.Item item =
          new ClipData.Item(each.text("text"), each.text("html"), null, uri(each.text("uri")));
      if (clip == null) {
        clip =
            new ClipData(struct.text("label"), struct.list("types").toArray(new String[0]), item);
      } else {
        clip.addItem(item);
      }
    }
    return clip;
  }

  private static String text(Object object) {
    return object == null ? null : object.toString();
  }

  static Uri uri(String text) {
    return text == null ? null : Uri.parse(text);
  }
}
