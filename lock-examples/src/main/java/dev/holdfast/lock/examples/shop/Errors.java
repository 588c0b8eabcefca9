package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.LockUnavailableException;
import java.util.NoSuchElementException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** The lock exceptions name hosts and processes, so their messages are not for clients. */
@RestControllerAdvice
class Errors {
  @ExceptionHandler(LockTimeoutException.class)
  @ResponseStatus(HttpStatus.CONFLICT)
  String busy() {
    return "Another request is doing this now";
  }

  @ExceptionHandler(LockLostException.class)
  @ResponseStatus(HttpStatus.INTERNAL_SERVER_ERROR)
  String lost() {
    return "The lock ended before the work did";
  }

  @ExceptionHandler(LockUnavailableException.class)
  @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
  String unavailable() {
    return "The lock store does not answer";
  }

  @ExceptionHandler
  @ResponseStatus(HttpStatus.BAD_REQUEST)
  String invalid(IllegalArgumentException e) {
    return e.toString();
  }

  @ExceptionHandler
  @ResponseStatus(HttpStatus.NOT_FOUND)
  String missing(NoSuchElementException e) {
    return e.toString();
  }
}
