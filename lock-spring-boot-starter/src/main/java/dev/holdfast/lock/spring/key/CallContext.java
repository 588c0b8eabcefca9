package dev.holdfast.lock.spring.key;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;
import org.springframework.util.ClassUtils;

/**
 * What one call's expressions see. It is made for each call, so all but the arguments is shared:
 * Spring's own method context fills a map each time.
 */
final class CallContext implements EvaluationContext {
  /** The expressions' {@code #root}, with the properties that Spring's cache annotations have. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost each call.
  public record Root(Method method, Object target, @Nullable Object[] args) {
    static final Set<String> PROPERTIES =
        new TreeSet<>(List.of("args", "method", "methodName", "target", "targetClass"));

    public String methodName() {
      return method.getName();
    }

    public Class<?> targetClass() {
      return ClassUtils.getUserClass(target);
    }
  }

  private final EvaluationContext shared;
  private final Parameters parameters;
  private final Root root;

  CallContext(EvaluationContext shared, Parameters parameters, Root root) {
    this.shared = shared;
    this.parameters = parameters;
    this.root = root;
  }

  @Override
  public TypedValue getRootObject() {
    return new TypedValue(root);
  }

  @Override
  public @Nullable Object lookupVariable(String name) {
    return root.args[parameters.indexOf(name)];
  }

  @Override
  public void setVariable(String name, @Nullable Object value) {
    throw new UnsupportedOperationException("A key cannot assign #" + name);
  }

  @Override
  public boolean isAssignmentEnabled() {
    return false;
  }

  @Override
  public List<PropertyAccessor> getPropertyAccessors() {
    return shared.getPropertyAccessors();
  }

  @Override
  public List<ConstructorResolver> getConstructorResolvers() {
    return shared.getConstructorResolvers();
  }

  @Override
  public List<MethodResolver> getMethodResolvers() {
    return shared.getMethodResolvers();
  }

  @Override
  public @Nullable BeanResolver getBeanResolver() {
    return shared.getBeanResolver();
  }

  @Override
  public TypeLocator getTypeLocator() {
    return shared.getTypeLocator();
  }

  @Override
  public TypeConverter getTypeConverter() {
    return shared.getTypeConverter();
  }

  @Override
  public TypeComparator getTypeComparator() {
    return shared.getTypeComparator();
  }

  @Override
  public OperatorOverloader getOperatorOverloader() {
    return shared.getOperatorOverloader();
  }
}
