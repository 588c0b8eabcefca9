package dev.holdfast.lock.examples.shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

/** The locks need no set-up here: the starter finds the backend on the classpath. */
@SpringBootApplication
@EnableAsync
@EnableScheduling
public class ShopApplication {
  /** Takes Spring Boot's usual arguments, such as {@code --lock.url=redis://host:6379}. */
  public static void main(String[] args) {
    SpringApplication.run(ShopApplication.class, args);
  }
}
