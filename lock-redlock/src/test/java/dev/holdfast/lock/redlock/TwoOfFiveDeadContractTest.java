package dev.holdfast.lock.redlock;

class TwoOfFiveDeadContractTest extends RedLockContract {
  TwoOfFiveDeadContractTest() {
    super(TWO_DEAD);
  }
}
