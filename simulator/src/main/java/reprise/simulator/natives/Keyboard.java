package reprise.simulator.natives;

import android.os.SystemClock;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import reprise.simulator.link.Members;
import reprise.simulator.link.Replaces;

/** The virtual keyboard's key map: a US layout, with Shift as its only modifier. */
@Replaces("android.view.KeyCharacterMap")
public final class Keyboard {
  private static final Map<Integer, String> KEYS = layout();
  private static final AtomicInteger EVENT_IDS = new AtomicInteger();

  private Keyboard() {}

  public static KeyCharacterMap load() {
    return Members.make(KeyCharacterMap.class, 1L);
  }

  public static int nativeGetKeyboardType() {
    return KeyCharacterMap.FULL;
  }

  public static char nativeGetCharacter(long map, int code, int meta) {
    String characters = KEYS.get(code);
    if (characters == null || (meta & (KeyEvent.META_CTRL_ON | KeyEvent.META_META_ON)) != 0) {
      return 0;
    }
    return characters.charAt((meta & KeyEvent.META_SHIFT_ON) == 0 ? 0 : 1);
  }

  public static char nativeGetDisplayLabel(long map, int code) {
    return Character.toUpperCase(nativeGetCharacter(map, code, 0));
  }

  public static char nativeGetNumber(long map, int code) {
    char character = nativeGetCharacter(map, code, 0);
    return Character.isLetter(character) || character <= ' ' ? 0 : character;
  }

  public static char nativeGetMatch(long map, int code, char[] wanted, int meta) {
    char character = nativeGetCharacter(map, code, meta);
    return new String(wanted).indexOf(character) < 0 ? 0 : character;
  }

  public static KeyEvent[] nativeGetEvents(long map, char[] text) {
    List<KeyEvent> events = new ArrayList<>();
    long now = SystemClock.uptimeMillis();
    for (char character : text) {
      Integer code =
          KEYS.keySet().stream()
              .filter(key -> KEYS.get(key).indexOf(character) >= 0)
              .findFirst()
              .orElse(null);
      if (code == null) {
        return null;
      }
      int meta = KEYS.get(code).charAt(0) == character ? 0 : KeyEvent.META_SHIFT_ON;
      events.add(new KeyEvent(now, now, KeyEvent.ACTION_DOWN, code, 0, meta));
      events.add(new KeyEvent(now, now, KeyEvent.ACTION_UP, code, 0, meta));
    }
    return events.toArray(new KeyEvent[0]);
  }

  @Replaces("android.view.KeyEvent")
  public static int nativeNextId() {
    return EVENT_IDS.incrementAndGet();
  }

  @Replaces("android.view.KeyEvent")
  public static String nativeKeyCodeToString(int code) {
    for (Field field : KeyEvent.class.getFields()) {
      String name = field.getName();
      if (name.startsWith("KEYCODE_") && Members.get(KeyEvent.class, name).equals(code)) {
        return name.substring("KEYCODE_".length());
      }
    }
    return null;
  }

  @Replaces("android.view.KeyEvent")
  public static int nativeKeyCodeFromString(String name) {
    try {
      return KeyEvent.class.getField("KEYCODE_" + name).getInt(null);
    } catch (ReflectiveOperationException e) {
      return KeyEvent.KEYCODE_UNKNOWN;
    }
  }

  private static Map<Integer, String> layout() {
    Map<Integer, String> keys = new TreeMap<>();
    row(keys, KeyEvent.KEYCODE_0, "0123456789*#", ")!@#$%^&*(*#");
    row(keys, KeyEvent.KEYCODE_A, "abcdefghijklmnopqrstuvwxyz,.", "ABCDEFGHIJKLMNOPQRSTUVWXYZ<>");
    row(keys, KeyEvent.KEYCODE_TAB, "\t ", "\t ");
    row(keys, KeyEvent.KEYCODE_ENTER, "\n", "\n");
    row(keys, KeyEvent.KEYCODE_GRAVE, "`-=[]\\;'/@", "~_+{}|:\"?@");
    row(keys, KeyEvent.KEYCODE_PLUS, "+", "+");
    return keys;
  }

  private static void row(Map<Integer, String> keys, int first, String plain, String shifted) {
    for (int i = 0; i < plain.length(); i++) {
      keys.put(first + i, "" + plain.charAt(i) + shifted.charAt(i));
    }
  }
}
