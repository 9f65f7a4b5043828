package reprise.runtime;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/**
 * Attaches a value to an app's object without keeping it alive or calling its methods.
 *
 * <p>The platform's weak map calls {@code hashCode} and {@code equals}, which are app code.
 */
final class IdentityTable<V> {
  private static final int STRIPES = 16;

  private final Stripe[] stripes = new Stripe[STRIPES];

  IdentityTable() {
    for (int i = 0; i < STRIPES; i++) {
      stripes[i] = new Stripe();
    }
  }

  @SuppressWarnings("unchecked")
  V get(Object key) {
    int hash = System.identityHashCode(key);
    return (V) stripe(hash).get(key, hash);
  }

  /** Returns the value that the key has afterwards. */
  @SuppressWarnings("unchecked")
  V putIfAbsent(Object key, V value) {
    int hash = System.identityHashCode(key);
    return (V) stripe(hash).put(key, hash, value, false);
  }

  void put(Object key, V value) {
    int hash = System.identityHashCode(key);
    stripe(hash).put(key, hash, value, true);
  }

  private Stripe stripe(int hash) {
    return stripes[(hash >>> 20) % STRIPES];
  }

  private static final class Entry extends WeakReference<Object> {
    final int hash;
    Object value;
    Entry next;

    Entry(Object key, int hash, Object value, ReferenceQueue<Object> dead) {
      super(key, dead);
      this.hash = hash;
      this.value = value;
    }
  }

  private static final class Stripe {
    private final ReferenceQueue<Object> dead = new ReferenceQueue<>();
    private Entry[] buckets = new Entry[16];
    private int size;

    synchronized Object get(Object key, int hash) {
      Entry entry = find(key, hash);
      return entry == null ? null : entry.value;
    }

    synchronized Object put(Object key, int hash, Object value, boolean replace) {
      Entry entry = find(key, hash);
      if (entry == null) {
        makeRoom();
        link(new Entry(key, hash, value, dead));
        size++;
        return value;
      }
      if (replace) {
        entry.value = value;
      }
      return entry.value;
    }

    private Entry find(Object key, int hash) {
      Entry entry = buckets[hash & (buckets.length - 1)];
      while (entry != null && (entry.hash != hash || entry.get() != key)) {
        entry = entry.next;
      }
      return entry;
    }

    private void makeRoom() {
      for (Entry gone; (gone = (Entry) dead.poll()) != null; size--) {
        unlink(gone);
      }
      if (size >= buckets.length) {
        Entry[] old = buckets;
        buckets = new Entry[old.length * 2];
        for (Entry entry : old) {
          while (entry != null) {
            Entry next = entry.next;
            link(entry);
            entry = next;
          }
        }
      }
    }

    private void link(Entry entry) {
      int index = entry.hash & (buckets.length - 1);
      entry.next = buckets[index];
      buckets[index] = entry;
    }

    private void unlink(Entry gone) {
      int index = gone.hash & (buckets.length - 1);
      if (buckets[index] == gone) {
        buckets[index] = gone.next;
        return;
      }
      Entry before = buckets[index];
      while (before.next != gone) {
        before = before.next;
      }
      before.next = gone.next;
    }
  }
}
