package dev.holdfast.lock.spring.key;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.core.DefaultParameterNameDiscoverer;

/** The names by which an expression can refer to a method's parameters. */
final class Parameters {
  private final Map<String, Integer> indexes = new HashMap<>();
  private final Set<String> declared = new LinkedHashSet<>();
  private final int count;

  /** The annotated method's names win, as an override may have renamed or swapped them. */
  Parameters(Method annotated, Method implementation) {
    count = implementation.getParameterCount();
    for (Method method : List.of(annotated, implementation)) {
      String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
      for (int i = 0; names != null && i < count; i++) {
        indexes.putIfAbsent(names[i], i);
        declared.add(names[i]);
      }
    }
    for (int i = 0; i < count; i++) {
      indexes.putIfAbsent("p" + i, i);
      indexes.putIfAbsent("a" + i, i);
    }
  }

  boolean has(String name) {
    return indexes.containsKey(name);
  }

  int indexOf(String name) {
    Integer index = indexes.get(name);
    if (index != null) {
      return index;
    }
    throw new IllegalArgumentException(
        "#%s is not a parameter. %s"
            .formatted(
                name,
                declared.isEmpty() && count > 0
                    ? "The class has no parameter names: compile it with -parameters, or write #p0"
                    : "The parameters are " + declared));
  }
}
