package dev.holdfast.lock.spring.key;

import java.util.Collection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/** Turns a value into part of a name, and refuses values whose text would lock the wrong thing. */
public final class KeyText {
  private static final ClassValue<Boolean> HAS_OWN_TEXT =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassUtils.getMethod(type, "toString").getDeclaringClass() != Object.class;
        }
      };

  private KeyText() {}

  /** Returns the value as text, or throws {@link IllegalArgumentException} naming its source. */
  public static String of(@Nullable Object value, String source) {
    if (value instanceof String text) {
      return text;
    }
    if (value == null) {
      throw new IllegalArgumentException(source + " is null");
    }
    if (value instanceof Optional<?> optional) {
      return of(optional.orElse(null), source);
    }
    if (!HAS_OWN_TEXT.get(value.getClass()) || value instanceof Collection) {
      throw new IllegalArgumentException(
          "%s is a %s, %s"
              .formatted(
                  source,
                  value.getClass().getTypeName(),
                  isSeveral(value)
                      ? "which names no single lock. To lock each element, put it in 'keys'"
                      : "which has no toString() of its own, so equal values would take different locks. Use a property, such as its id"));
    }
    return value.toString();
  }

  static boolean isSeveral(@Nullable Object value) {
    return value instanceof Collection || ObjectUtils.isArray(value);
  }
}
