package dev.holdfast.lock.benchmarks.contenders;

import static com.google.common.base.Preconditions.checkState;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.DistributedLock;
import dev.holdfast.lock.spring.DistributedLockAutoConfiguration;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.reflect.MethodSignature;
import org.jspecify.annotations.Nullable;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.aop.aspectj.annotation.AspectJProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** One Spring bean, locked by {@code @DistributedLock} or by the aspect that it replaces. */
public final class AnnotatedCalls {
  /** The argument that the key is taken from. */
  public record Order(String id) {}

  /** The annotation of the hand-written aspect. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface RedissonLocked {
    String prefix();

    String key();
  }

  /** Each proxy heeds one of the two annotations. */
  public static class Orders {
    @DistributedLock(prefix = "order:", key = "#order.id")
    @RedissonLocked(prefix = "order:", key = "#order.id")
    public void pay(Order order, Runnable work) {
      work.run();
    }
  }

  /** The aspect as teams write it, which parses its key on each call. */
  @Aspect
  public static final class ParsingAspect {
    private final SpelExpressionParser parser = new SpelExpressionParser();
    private final RedissonClient redisson;

    ParsingAspect(RedissonClient redisson) {
      this.redisson = redisson;
    }

    /** Makes one attempt, as {@code @DistributedLock} does by default. */
    @Around("@annotation(locked)")
    public @Nullable Object underLock(ProceedingJoinPoint call, RedissonLocked locked)
        throws Throwable {
      StandardEvaluationContext context = new StandardEvaluationContext();
      String[] names = ((MethodSignature) call.getSignature()).getParameterNames();
      Object[] arguments = call.getArgs();
      for (int i = 0; i < names.length; i++) {
        context.setVariable(names[i], arguments[i]);
      }
      String key = parser.parseExpression(locked.key()).getValue(context, String.class);
      RLock lock = redisson.getLock(Client.NAMESPACE + locked.prefix() + key);
      checkState(lock.tryLock(), "%s is busy", key);
      try {
        return call.proceed();
      } finally {
        lock.unlock();
      }
    }
  }

  private AnnotatedCalls() {}

  static Cycle distributedLock(LockFactory locks) {
    var context = new AnnotationConfigApplicationContext();
    context.getBeanFactory().registerSingleton("locks", locks);
    context.register(DistributedLockAutoConfiguration.class, Orders.class);
    context.refresh();
    return calling(context.getBean(Orders.class));
  }

  static Cycle parsingAspect(RedissonClient redisson) {
    AspectJProxyFactory proxies = new AspectJProxyFactory(new Orders());
    proxies.addAspect(new ParsingAspect(redisson));
    return calling(proxies.getProxy());
  }

  private static Cycle calling(Orders orders) {
    checkState(AopUtils.isAopProxy(orders), "The bean has no proxy, so nothing would be locked");
    return (name, guarded) -> orders.pay(new Order(name), guarded);
  }
}
