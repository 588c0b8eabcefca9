package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.annotation.AliasFor;

class KeysTest {
  @AutoClose
  static final TestApp app =
      TestApp.with(
          List.of("shop.region=eu"),
          Keys.class,
          WholeClass.class,
          Renamed.class,
          Heir.class,
          Tenants.class);

  final Keys keys = app.bean(Keys.class);

  public record LoginRequest(String phone) {}

  @Retention(RetentionPolicy.RUNTIME)
  @DistributedLock
  @interface DistributeLock {
    @AliasFor(annotation = DistributedLock.class, attribute = "key")
    String value();

    @AliasFor(annotation = DistributedLock.class, attribute = "leaseTime")
    long expire() default 30;
  }

  @org.springframework.stereotype.Component("tenants")
  public static class Tenants {
    public String current() {
      return "acme";
    }
  }

  static class Keys {
    @DistributedLock(
        prefix = "login_lock:",
        key = "#loginRequest.phone",
        waitTime = 0,
        leaseTime = 10)
    List<String> login(LoginRequest loginRequest) {
      return app.held();
    }

    @DistributedLock("user-lock")
    List<String> literal(String user) {
      return app.held();
    }

    @DistributedLock
    List<String> unnamed(String dev) {
      return app.held();
    }

    @DistributedLock("#id")
    List<String> plain(Object id) {
      return app.held();
    }

    @DistributedLock("'user:' + #id + ':' + (#n + 1)")
    List<String> joined(Object id, int n) {
      return app.held();
    }

    @DistributedLock("order:#{#id}")
    List<String> template(Object id) {
      return app.held();
    }

    @DistributedLock(prefix = "${shop.region}:", key = "${shop.key:#p0}")
    List<String> placeholders(long id) {
      return app.held();
    }

    @DistributedLock(
        prefix = "#{@tenants.current()}/",
        key = "T(Math).abs(#a0) + #root.methodName + args[0]")
    List<String> rich(int id) {
      return app.held();
    }

    @DistributedLock(
        prefix = "account:",
        keys = {"#from", "#to"})
    List<String> several(Object from, Object to) {
      return app.held();
    }

    @DistributedLock(keys = "#requests.![phone]")
    List<String> projected(List<LoginRequest> requests) {
      return app.held();
    }

    @DistributeLock(value = "#id", expire = 7)
    Holder composed(String id) {
      return app.other.holders().get(0);
    }
  }

  @DistributedLock
  static class WholeClass {
    List<String> first() {
      return helper();
    }

    @DistributedLock("own")
    List<String> second() {
      return helper();
    }

    private List<String> helper() {
      return app.held();
    }

    @Override
    public String toString() {
      return app.held().toString();
    }
  }

  interface Transfers {
    @DistributedLock("#from")
    List<String> move(String from, String to);
  }

  static class Renamed implements Transfers {
    @Override
    public List<String> move(String source, String target) {
      return app.held();
    }
  }

  interface Promise<T> {
    @DistributedLock("#item")
    List<String> generic(T item);

    @DistributedLock("promised")
    List<String> inherited();
  }

  public static class Ancestor {
    public List<String> inherited() {
      return app.held();
    }
  }

  public static class Heir extends Ancestor implements Promise<Integer> {
    @Override
    public List<String> generic(Integer number) {
      return app.held();
    }
  }

  @AfterEach
  void nothingStaysHeld() {
    assertThat(app.held()).isEmpty();
  }

  @Test
  void theNameIsPrefixPlusKey() {
    assertThat(keys.login(new LoginRequest("555"))).containsExactly("login_lock:555");
    assertThat(keys.literal("ann")).containsExactly("user-lock");
    assertThat(keys.plain(Optional.of(7))).containsExactly("7");
    assertThat(keys.joined(TimeUnit.DAYS, 1)).containsExactly("user:DAYS:2");
    assertThat(keys.template(9L)).containsExactly("order:9");
    assertThat(keys.placeholders(3)).containsExactly("eu:3");
    assertThat(keys.rich(-4)).containsExactly("acme/4rich-4");
  }

  @Test
  void theDefaultKeyIsWhatCarriesTheAnnotation() {
    WholeClass whole = app.bean(WholeClass.class);
    assertThat(keys.unnamed("")).containsExactly(Keys.class.getName() + ".unnamed");
    assertThat(whole.first()).containsExactly(WholeClass.class.getName());
    assertThat(whole.second()).containsExactly("own");
    assertThat(whole.toString()).isEqualTo("[]");
  }

  @Test
  void interfacesCarryTheAnnotationAndItsParameterNames() {
    assertThat(app.bean(Transfers.class).move("a", "b")).containsExactly("a");
    Promise<Integer> heir = app.bean(Heir.class);
    assertThat(heir.generic(5)).containsExactly("5");
    assertThat(heir.inherited()).containsExactly("promised");
  }

  @Test
  void aComposedAnnotationSetsKeyAndLease() {
    Holder holder = keys.composed("u1");
    assertThat(holder.name()).isEqualTo("u1");
    assertThat(holder.timeLeft()).isBetween(Duration.ofMillis(1), Duration.ofSeconds(7));
  }

  @Test
  void severalKeysAreFlattened() {
    assertThat(keys.several(2, 1)).containsExactly("account:1", "account:2");
    assertThat(keys.several(1, 1)).containsExactly("account:1");
    assertThat(keys.several(List.of(1, Set.of(2)), new long[] {3}))
        .containsExactly("account:1", "account:2", "account:3");
    assertThat(keys.projected(List.of(new LoginRequest("5"), new LoginRequest("6"))))
        .containsExactly("5", "6");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"#root", "T(System).lineSeparator()", "#{1+1}", "${shop.region}", "' + 1 + '"})
  void argumentsStayText(String text) {
    assertThat(keys.plain(text)).containsExactly(text);
    assertThat(keys.template(text)).containsExactly("order:" + text);
  }

  @Test
  void aValueThatNamesNoLockFailsTheCall() {
    refused(() -> keys.login(new LoginRequest(null)), "Keys.login", "#loginRequest.phone is null");
    refused(() -> keys.login(new LoginRequest(" ")), "is blank");
    refused(() -> keys.login(null), "Keys.login", "phone");
    refused(() -> keys.plain(Optional.empty()), "#id is null");
    refused(() -> keys.plain(new Object()), "no toString()");
    refused(() -> keys.plain(List.of(1, 2)), "put it in 'keys'");
    refused(() -> keys.plain(new int[] {1}), "put it in 'keys'");
    refused(() -> keys.joined(null, 1), "#id is null");
    refused(() -> keys.joined(new Object(), 1), "no toString()");
    refused(() -> keys.template(null), "#id is null");
    refused(() -> keys.several(1, Arrays.asList(2, null)), "#to is null");
    refused(() -> keys.several(List.of(), List.of()), "nothing to lock");
  }

  private static void refused(Runnable call, String... words) {
    assertThatThrownBy(call::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(words);
  }
}
