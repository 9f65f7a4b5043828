package reprise.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Walks a hash table of classes or enum constants in the order of their names.
 *
 * <p>Their hash codes are the platform's and differ in every process, so any order is one that the
 * app could have met. It matters: {@code androidx.startup} runs its initialisers from such a table.
 */
public final class SteadyIterator implements Iterator<Object> {
  private static final Class<?> KEYS = new HashMap<>().keySet().getClass();
  private static final Class<?> ENTRIES = new HashMap<>().entrySet().getClass();

  private final Set<?> set;
  private final Iterator<?> sorted;

  /** Throws if the table has changed, as the app's own iterator would. */
  private Iterator<?> real;

  private Object last;
  private int kept;

  private SteadyIterator(Set<?> set, List<Object> elements) {
    this.set = set;
    sorted = elements.iterator();
    real = set.iterator();
  }

  public static Iterator<?> iterator(Object receiver) {
    Set<?> set = (Set<?>) receiver;
    Class<?> type = set.getClass();
    if (Session.running && (type == HashSet.class || type == KEYS || type == ENTRIES)) {
      List<Object> elements = set.size() > 1 ? sortedByName(set) : null;
      return elements == null ? set.iterator() : new SteadyIterator(set, elements);
    }
    return Orders.isShared(set) ? SharedIterator.iterator(set) : set.iterator();
  }

  /** Null unless every key has a name. */
  private static List<Object> sortedByName(Set<?> set) {
    for (Object element : set) {
      if (nameOf(element) == null) {
        return null;
      }
    }
    List<Object> elements = new ArrayList<>(set);
    Collections.sort(elements, (a, b) -> nameOf(a).compareTo(nameOf(b)));
    return elements;
  }

  private static String nameOf(Object element) {
    // Only the platform's own entries: asking one of the app's would run its code.
    boolean isEntry =
        element instanceof Map.Entry
            && element.getClass().getClassLoader() == KEYS.getClassLoader();
    Object key = isEntry ? ((Map.Entry<?, ?>) element).getKey() : element;
    if (key instanceof Enum) {
      return key.getClass().getName() + ((Enum<?>) key).name();
    }
    return key instanceof Class ? ((Class<?>) key).getName() : null;
  }

  @Override
  public boolean hasNext() {
    return sorted.hasNext();
  }

  @Override
  public Object next() {
    real.next();
    kept++;
    return last = sorted.next();
  }

  @Override
  public void remove() {
    if (last == null) {
      throw new IllegalStateException();
    }
    set.remove(last);
    last = null;
    kept--;
    real = set.iterator();
    for (int i = 0; i < kept; i++) {
      real.next();
    }
  }
}
