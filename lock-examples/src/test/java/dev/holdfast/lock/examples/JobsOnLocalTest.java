package dev.holdfast.lock.examples;

import dev.holdfast.lock.LockFactory;

class JobsOnLocalTest extends Jobs {
  @Override
  Node startNode() {
    return new Node.InThisJvm(LockFactory.open("local:?lease=" + LEASE));
  }
}
