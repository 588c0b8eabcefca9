package com.example;

import dev.holdfast.lock.LockFactory;
import java.util.concurrent.CompletableFuture;

public class WrongThread {
  public static void main(String[] args) {
    try (LockFactory locks = LockFactory.load()) {
      locks.get("stock:42").lock();
      CompletableFuture.runAsync(locks.get("stock:42")::unlock).join();
    }
  }
}
