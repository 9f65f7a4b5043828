package reprise.runtime;

import java.util.Collection;
import java.util.Iterator;

/**
 * Walks a collection that threads share, with each step ordered against their changes.
 *
 * <p>Such a walk may or may not meet what is added meanwhile, so ordering its start is not enough.
 */
public final class SharedIterator implements Iterator<Object> {
  private final Object collection;
  private final Iterator<?> real;

  private SharedIterator(Object collection, Iterator<?> real) {
    this.collection = collection;
    this.real = real;
  }

  public static Iterator<?> iterator(Object collection) {
    Hooks.accessing(collection);
    try {
      Iterator<?> real = ((Collection<?>) collection).iterator();
      return Session.running ? new SharedIterator(collection, real) : real;
    } finally {
      Hooks.accessed();
    }
  }

  /** The platform's iterators have already looked one element ahead. */
  @Override
  public boolean hasNext() {
    return real.hasNext();
  }

  @Override
  public Object next() {
    Hooks.accessing(collection);
    try {
      return real.next();
    } finally {
      Hooks.accessed();
    }
  }

  @Override
  public void remove() {
    Hooks.accessing(collection);
    try {
      real.remove();
    } finally {
      Hooks.accessed();
    }
  }
}
