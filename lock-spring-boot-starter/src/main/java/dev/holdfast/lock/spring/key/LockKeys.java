package dev.holdfast.lock.spring.key;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ObjectUtils;

/** The lock names of one method, parsed once. Thread-safe. */
public final class LockKeys {
  private final Method method;
  private final Parameters parameters;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final KeyExpression prefix;
  private final List<KeyExpression> keys;
  private final String literalPrefix;

  /**
   * Parses a prefix and keys, whose placeholders are already resolved.
   *
   * @param annotated the declaration that carries the annotation, for its parameter names
   * @throws IllegalArgumentException if one of them cannot be right for this method
   */
  public LockKeys(
      String prefix,
      List<String> keys,
      Method annotated,
      Method method,
      ConfigurableBeanFactory beans) {
    this.method = method;
    this.parameters = new Parameters(annotated, method);
    shared.setBeanResolver(new BeanFactoryResolver(beans));
    shared.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
    KeyParser parser = new KeyParser(parameters, shared, beans);
    this.prefix = parser.prefix(prefix);
    this.keys = keys.stream().map(parser::key).toList();
    this.literalPrefix = KeyParser.isExpression(prefix) ? "" : prefix;
  }

  /** Returns the prefix if it is the same for every call, else an empty string. */
  public String literalPrefix() {
    return literalPrefix;
  }

  /**
   * Returns the name that a call gives the only key.
   *
   * @throws IllegalArgumentException if its value names no lock
   */
  public String one(Object target, @Nullable Object[] arguments) {
    EvaluationContext context = context(target, arguments);
    KeyExpression key = keys.get(0);
    return name(prefix.text(context), key.value(context), key);
  }

  /**
   * Returns the names that a call gives all keys, with collections and arrays flattened.
   *
   * @throws IllegalArgumentException if a value names no lock, or there are none
   */
  public List<String> all(Object target, @Nullable Object[] arguments) {
    EvaluationContext context = context(target, arguments);
    String start = prefix.text(context);
    List<String> names = new ArrayList<>();
    for (KeyExpression key : keys) {
      flatten(key.value(context), value -> names.add(name(start, value, key)));
    }
    if (names.isEmpty()) {
      throw new IllegalArgumentException("its keys are all empty, which leaves nothing to lock");
    }
    return names;
  }

  private EvaluationContext context(Object target, @Nullable Object[] arguments) {
    return new CallContext(shared, parameters, new CallContext.Root(method, target, arguments));
  }

  private static void flatten(@Nullable Object value, Consumer<@Nullable Object> leaves) {
    if (!KeyText.isSeveral(value)) {
      leaves.accept(value);
      return;
    }
    Collection<?> elements =
        value instanceof Collection<?> many
            ? many
            : Arrays.asList(ObjectUtils.toObjectArray(value));
    elements.forEach(element -> flatten(element, leaves));
  }

  private static String name(String prefix, @Nullable Object value, KeyExpression key) {
    String text = KeyText.of(value, key.source());
    if (text.isBlank()) {
      throw new IllegalArgumentException(key.source() + " is blank");
    }
    return prefix.isEmpty() ? text : prefix + text;
  }
}
