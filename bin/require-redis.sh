# shellcheck shell=bash
# Source this, then call require_redis: it returns once there is a redis-server to run.

require_redis() {
  if [ -n "${REDIS_SERVER:-}" ]; then
    command -v "$REDIS_SERVER" >/dev/null && return
    echo "REDIS_SERVER is '$REDIS_SERVER', which is not a program. Correct it or unset it." >&2
    return 1
  fi
  command -v redis-server >/dev/null && return

  echo "redis-server is missing. Installing it with the system's package manager." >&2
  install_redis >&2 && command -v redis-server >/dev/null && return
  echo "Could not install redis-server. Install Redis or Valkey 7 or later, and put redis-server" \
    "on the PATH or set REDIS_SERVER to the server's full path." >&2
  return 1
}

install_redis() {
  if command -v apt-get >/dev/null; then
    as_root apt-get update -q &&
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends redis-server
  elif command -v dnf >/dev/null; then
    as_root dnf install -y /usr/bin/redis-server
  elif command -v apk >/dev/null; then
    as_root apk add redis
  elif command -v pacman >/dev/null; then
    as_root pacman -S --noconfirm redis
  elif command -v brew >/dev/null; then
    brew install redis
  else
    return 1
  fi
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
