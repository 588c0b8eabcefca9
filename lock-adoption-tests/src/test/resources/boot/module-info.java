open module com.example {
  requires dev.holdfast.lock.spring;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
}
