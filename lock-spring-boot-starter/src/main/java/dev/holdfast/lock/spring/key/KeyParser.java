package dev.holdfast.lock.spring.key;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.ParserContext;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.SpelParserConfiguration;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;

/** Parses a method's keys and prefix, and finds the mistakes that show without a call. */
final class KeyParser {
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");
  private static final Pattern PATH =
      Pattern.compile("(@?[\\p{L}_$][\\p{L}\\p{N}_$]*)(\\??\\.\\S+|\\[.*)?");

  // The builder that replaces this constructor is not in Spring 6.
  @SuppressWarnings({"deprecation", "removal"})
  private static final SpelParserConfiguration CONFIGURATION = new SpelParserConfiguration();

  private static final SpelExpressionParser PARSER = new SpelExpressionParser(CONFIGURATION);

  private final Parameters parameters;
  private final EvaluationContext shared;
  private final BeanFactory beans;

  KeyParser(Parameters parameters, EvaluationContext shared, BeanFactory beans) {
    this.parameters = parameters;
    this.shared = shared;
    this.beans = beans;
  }

  static boolean isExpression(String text) {
    return text.contains("#") || text.contains("T(");
  }

  KeyExpression key(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("a key is blank");
    }
    if (!isExpression(text) && looksLikeExpression(text)) {
      throw new IllegalArgumentException(
          "the key \"%s\" has no #, so all calls would lock that very text. Put # before the parameter's name, or write #{'%s'} if the text is meant"
              .formatted(text, text.replace("'", "''")));
    }
    return prefix(text);
  }

  KeyExpression prefix(String text) {
    if (!isExpression(text)) {
      return KeyExpression.literal(text);
    }
    try {
      return compile(
          text.contains("#{")
              ? PARSER.parseExpression(text, ParserContext.TEMPLATE_EXPRESSION)
              : PARSER.parseExpression(text));
    } catch (ExpressionException e) {
      throw new IllegalArgumentException(
          "\"%s\" is not valid SpEL: %s Text goes in quotes, as in 'order:' + #id"
              .formatted(text, e.getSimpleMessage()),
          e);
    }
  }

  private boolean looksLikeExpression(String literal) {
    for (String term : QUOTED.matcher(literal).replaceAll("").split("\\+", -1)) {
      Matcher path = PATH.matcher(term.strip());
      if (path.matches()) {
        String head = path.group(1);
        boolean goesOn = path.group(2) != null;
        if (parameters.has(head) || (goesOn && (head.equals("args") || head.startsWith("@")))) {
          return true;
        }
      }
    }
    return false;
  }

  private KeyExpression compile(Expression expression) {
    String source = expression.getExpressionString();
    if (expression instanceof SpelExpression spel) {
      check(spel.getAST(), true);
      return compile(spel.getAST());
    }
    if (expression instanceof CompositeStringExpression template) {
      List<KeyExpression> parts =
          Arrays.stream(template.getExpressions()).map(this::compile).toList();
      return new KeyExpression(
          source,
          context -> {
            StringBuilder text = new StringBuilder();
            parts.forEach(part -> text.append(part.text(context)));
            return text.toString();
          });
    }
    return KeyExpression.literal(source);
  }

  /** SpEL would make "user:null" of {@code 'user:' + #id}, so the operands are joined here. */
  private KeyExpression compile(SpelNode node) {
    String source = node.toStringAST();
    Expression whole = new SpelExpression(source, (SpelNodeImpl) node, CONFIGURATION);
    if (!(node instanceof OpPlus) || node.getChildCount() != 2) {
      return new KeyExpression(source, whole::getValue);
    }
    KeyExpression left = compile(node.getChild(0));
    KeyExpression right = compile(node.getChild(1));
    return new KeyExpression(
        source,
        context -> {
          Object first = left.value(context);
          Object second = right.value(context);
          return first instanceof Number && second instanceof Number
              ? whole.getValue(context)
              : KeyText.of(first, left.source()) + KeyText.of(second, right.source());
        });
  }

  /** A bare name is a property of {@code #root}, unless it follows a dot or is inside brackets. */
  private void check(SpelNode node, boolean onRoot) {
    String source = node.toStringAST();
    if (node instanceof VariableReference && !source.equals("#root") && !source.equals("#this")) {
      parameters.indexOf(source.substring(1));
    } else if (node instanceof TypeReference) {
      shared.getTypeLocator().findType(node.getChild(0).toStringAST());
    } else if (node instanceof BeanReference bean && !beans.containsBean(bean.getName())) {
      throw new IllegalArgumentException(source + " is not a bean");
    } else if (node instanceof FunctionReference || node instanceof Assign) {
      throw new IllegalArgumentException(
          source + " is a function or an assignment, which keys do not have");
    } else if (onRoot
        && node instanceof PropertyOrFieldReference property
        && !CallContext.Root.PROPERTIES.contains(property.getName())) {
      throw new IllegalArgumentException(
          "'%s' is none of %s. Put # before a parameter's name, and text in quotes"
              .formatted(source, CallContext.Root.PROPERTIES));
    }
    boolean chain = node instanceof CompoundExpression;
    boolean scoped =
        node instanceof Selection
            || node instanceof Projection
            || node instanceof Indexer
            || node instanceof InlineMap;
    for (int i = 0; i < node.getChildCount(); i++) {
      check(node.getChild(i), onRoot && !scoped && (!chain || i == 0));
    }
  }
}
