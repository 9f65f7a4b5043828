package reprise.runtime;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The plan's traffic, cut into requests and their replies, and found by content and occurrence. */
final class Turns {
  /** It names the app's version, so it differs in just the builds that a trace is tried on. */
  private static final Pattern USER_AGENT = Pattern.compile("(?i)\r\nUser-Agent: [^\r]*(?=\r\n)");

  private static final int LONGEST_HEAD = 16 << 10;

  private static Map<String, List<Turn>> byPeer;

  private Turns() {}

  /** Everything written on a line between two reads, and the reads that followed. */
  static final class Turn {
    final List<Struct> replies = new ArrayList<>();
    private final StringBuilder request = new StringBuilder();
    private Turn previous;
    private boolean taken;

    /** Only the first line of the request is known, and whatever follows it will do. */
    private boolean begins;
  }

  /**
   * Finds the longest request with which the text begins, and removes it from the text. Among equal
   * ones it prefers the one that followed the last turn, then the first not yet taken, and then the
   * last.
   */
  static synchronized Turn take(String peer, StringBuilder said, Turn last, boolean whole) {
    normalise(said);
    Turn best = null;
    for (Turn turn : of(peer)) {
      int length = turn.request.length();
      boolean fits =
          (whole && !turn.begins) || length == 0
              ? length == said.length()
              : length <= said.length();
      if (fits && agree(turn.request, said) && (best == null || beats(turn, best, last))) {
        best = turn;
      }
    }
    if (best != null) {
      best.taken = true;
      said.delete(0, best.begins ? said.length() : best.request.length());
    }
    return best;
  }

  private static boolean beats(Turn later, Turn best, Turn last) {
    if (later.request.length() != best.request.length()) {
      return later.request.length() > best.request.length();
    }
    return best.taken || (!later.taken && last != null && later.previous == last);
  }

  /** Whether the text is a recorded request, or the beginning of one. */
  static synchronized boolean begins(String peer, StringBuilder said) {
    normalise(said);
    for (Turn turn : of(peer)) {
      if (said.length() <= turn.request.length() && agree(turn.request, said)) {
        return true;
      }
    }
    return false;
  }

  private static boolean agree(StringBuilder one, StringBuilder other) {
    for (int i = Math.min(one.length(), other.length()) - 1; i >= 0; i--) {
      if (one.charAt(i) != other.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static void normalise(StringBuilder request) {
    Matcher header =
        USER_AGENT.matcher(request.substring(0, Math.min(request.length(), LONGEST_HEAD)));
    if (header.find()) {
      request.delete(header.start(), header.end());
    }
  }

  private static List<Turn> of(String peer) {
    if (byPeer == null) {
      index();
    }
    return byPeer.containsKey(peer) ? byPeer.get(peer) : Collections.emptyList();
  }

  private static void index() {
    byPeer = new HashMap<>();
    Map<Object, Turn> open = new HashMap<>();
    for (Struct event : Session.plan.valuesAt(Line.SITE)) {
      boolean sent = event.type.equals(Line.SENT);
      if (!sent && !event.type.equals(Line.RECEIVED)) {
        continue;
      }
      Turn turn = open.get(event.get("line"));
      if (turn == null || (sent && !turn.replies.isEmpty())) {
        Turn previous = turn;
        turn = new Turn();
        turn.previous = previous;
        open.put(event.get("line"), turn);
        if (!byPeer.containsKey(event.text("peer"))) {
          byPeer.put(event.text("peer"), new ArrayList<>());
        }
        byPeer.get(event.text("peer")).add(turn);
      }
      if (sent) {
        turn.begins = event.get("begins") != null;
        turn.request.append(new String((byte[]) event.get("value"), StandardCharsets.ISO_8859_1));
      } else {
        turn.replies.add(event);
      }
    }
    for (List<Turn> turns : byPeer.values()) {
      for (Turn turn : turns) {
        normalise(turn.request);
      }
    }
  }
}
