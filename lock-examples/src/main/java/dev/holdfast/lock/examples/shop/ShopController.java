package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.examples.shop.Logins.LoginRequest;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
record ShopController(Logins logins, Users users, Stock stock, Orders orders, Accounts accounts) {
  @PostMapping("/login")
  void login(@RequestBody LoginRequest request) {
    logins.login(request);
  }

  @PostMapping("/users/{id}/rename")
  void rename(@PathVariable int id, @RequestParam String name) {
    users.rename(id, name);
  }

  @PostMapping("/users/{id}/anonymize")
  void anonymize(@PathVariable int id) {
    users.anonymize(id);
  }

  @PostMapping("/stock/{item}/deduct")
  boolean deduct(@PathVariable String item) {
    return stock.deduct(item);
  }

  @PostMapping("/orders")
  boolean order(@RequestParam String item) {
    return orders.place(item);
  }

  @PostMapping("/transfers")
  boolean transfer(@RequestParam String from, @RequestParam String to, @RequestParam long amount) {
    return accounts.transfer(from, to, amount);
  }
}
