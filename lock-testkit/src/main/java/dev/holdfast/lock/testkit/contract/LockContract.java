package dev.holdfast.lock.testkit.contract;

/**
 * The tests for a backend that need no network and no second process. A subclass says where its
 * store is. The tests run side by side against that one store, each in a namespace of its own, and
 * none of them harms it.
 *
 * <p>A test that needs a capability which the backend lacks passes only if it is refused by name.
 */
public abstract class LockContract extends ContractBase implements CrowdTests {}
