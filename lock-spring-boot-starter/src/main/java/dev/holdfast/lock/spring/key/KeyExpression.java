package dev.holdfast.lock.spring.key;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;

/** One key or prefix, ready to evaluate. */
record KeyExpression(String source, Function<EvaluationContext, @Nullable Object> evaluator) {
  static KeyExpression literal(String text) {
    return new KeyExpression(text, context -> text);
  }

  @Nullable Object value(EvaluationContext context) {
    return evaluator.apply(context);
  }

  String text(EvaluationContext context) {
    return KeyText.of(value(context), source);
  }
}
