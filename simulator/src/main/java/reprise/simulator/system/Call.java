package reprise.simulator.system;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reprise.simulator.link.Members;

/**
 * One call from the app to a system service. Arguments are found by type, as the n-th of their
 * kind, because their positions differ between API levels. Ints and longs are one kind.
 */
public record Call(String service, String name, MethodType type, Object[] arguments) {
  /** The n-th argument declared with this type; null, zero or false if there is none. */
  @SuppressWarnings("unchecked")
  public <T> T get(Class<T> type, int ordinal) {
    Class<?>[] declared = this.type.parameterArray();
    int seen = 0;
    for (int i = 0; i < declared.length; i++) {
      if (kind(declared[i]) == kind(type) && seen++ == ordinal) {
        return (T) (type == int.class ? (Object) ((Number) arguments[i]).intValue() : arguments[i]);
      }
    }
    return (T) Members.zero(type);
  }

  /** The argument with this type that is {@code back} places before the last of its kind. */
  public <T> T last(Class<T> type, int back) {
    long count =
        Arrays.stream(this.type.parameterArray()).filter(t -> kind(t) == kind(type)).count();
    return get(type, (int) count - 1 - back);
  }

  /** Arguments for a method of ours, which may also ask for the {@code Call} itself. */
  Object[] fit(Class<?>[] parameters) {
    Object[] fitted = new Object[parameters.length];
    for (int i = 0; i < fitted.length; i++) {
      int ordinal = 0;
      for (int j = 0; j < i; j++) {
        ordinal += kind(parameters[j]) == kind(parameters[i]) ? 1 : 0;
      }
      fitted[i] = parameters[i] == Call.class ? this : get(parameters[i], ordinal);
    }
    return fitted;
  }

  /** Gives an answer the type that this API level declares. No answer becomes an empty one. */
  Object adapt(Object answer) {
    Class<?> type = this.type.returnType();
    if (type.getName().endsWith("ParceledListSlice")) {
      return Members.make(type, answer == null ? new ArrayList<>() : answer);
    } else if (answer != null) {
      return type == int.class && answer instanceof Boolean yes ? (yes ? 1 : 0) : answer;
    } else if (type == List.class) {
      return new ArrayList<>();
    } else if (type == Map.class) {
      return new HashMap<>();
    }
    return type.isArray() ? Array.newInstance(type.getComponentType(), 0) : Members.zero(type);
  }

  private static Class<?> kind(Class<?> type) {
    return type == long.class ? int.class : type;
  }
}
