-- Runs a batch of operations. Each one fails alone, and each is safe to repeat. This file takes and
-- frees a name that nobody else wants; rules.lua, which is put before it, does the rest.
--
-- KEYS    the counter, then for each operation its key and that key's queue.
--         While a slot migrates, Redis runs only calls with one key: then there is one operation,
--         and KEYS is its key alone.
-- ARGV[1] 'publish' or 'spublish', to reach Redisson's waiters
-- ARGV[2] this process, as pid@host
-- ARGV[3] the lease to record for RedLock's quarantine, in ms, or '0'
-- ARGV[4] onwards, the operations: acquire, release or a name in rules.lua, then its arguments:
--         four for acquire, and two for any other
-- Reply   the longest recorded lease or 0, then each operation's result, where a string is an error.
--         A 0 and one number are cut down to that number.
--
-- A mode is 'x' (exclusive), 'r' (read), or 'p' and a number of permits.
-- key      hash: 'mode' = 'holdfast:<mode>'; <claim> = '<mode> <since ms> <lasts ms> <pid@host>'
-- queue    sorted set: '<mode> <claim>' scored by arrival in microseconds, and
--          '~<mode> <claim>' scored by minus the time in ms at which that place expires
-- counter  hash: 'number' = the last number in use; <lease ms> = when that lease's use ends
--
-- batch    what the operations of one call share: see where it is made
-- isQuiet  the operation is known to have no queue and, if it acquires, no key either

local KEYS, ARGV, call = KEYS, ARGV, redis.call

local function acquire(batch, key, queue, isQuiet, claim, ttl, mode, terms)
  local refusal, isShared, isRepeat
  if not isQuiet and not (queue and call('exists', key, queue) == 0) then
    refusal, isShared, isRepeat = rules(batch).admit(key, queue, claim, ttl, mode, terms)
    if refusal then
      return refusal
    end
  end
  local now = batch.now or readClock(batch)
  -- Floored by the clock, so that numbers still rise after the counter was lost.
  local number = (batch.number or call('hget', KEYS[1], 'number') or 0) + 1
  if number < batch.micros then
    number = batch.micros
  end
  if not isRepeat then
    local value = isQuiet and batch.mode == mode and batch.ttl == ttl and batch.value
        or string.format('%s %d %s %s', mode, now, ttl, ARGV[2])
    if isShared then
      call('hset', key, claim, value)
      call('pexpire', key, ttl, 'gt')
    else
      call('hset', key, 'mode', 'holdfast:' .. mode, claim, value)
      call('pexpire', key, ttl)
    end
    if isQuiet then
      batch.mode, batch.ttl, batch.value = mode, ttl, value
    end
  end
  batch.number = number
  return number
end

-- Returns 1 if the claim held the key, and 0 if it had at most a place.
local function release(batch, key, queue, isQuiet, claim, mode)
  local held = redis.pcall('hdel', key, claim)
  local hasWaiters = queue and not isQuiet and call('exists', queue) == 1
  if held == 1 then
    local fields = call('hlen', key)
    if fields == 1 then
      call('del', key)
    elseif hasWaiters and mode == 'r' then
      -- This makes room for nobody. If the others have run out, the waiters see that themselves.
      return held
    end
    if fields == 1 or rules(batch).isVacated(key, mode, fields) then
      local open, close = '{', '}'
      if string.find(key, '{', 1, true) then
        open, close = '', ''
      end
      -- This fails for a name whose channel is in another slot, which Redisson cannot lock anyway.
      local plain = redis.pcall(ARGV[1], 'redisson_lock__channel:' .. open .. key .. close, '0')
      -- Only where the namespace is empty, and so the counter's key starts with the byte 255.
      local readWrite = (not queue or string.byte(KEYS[1]) == 255)
          and redis.pcall(ARGV[1], 'redisson_rwlock:' .. open .. key .. close, '1')
      if queue and (plain ~= 0 or (readWrite and readWrite ~= 0)) then
        rules(batch).letRedissonIn(queue, plain, readWrite)
      end
    end
  else
    held = rules(batch).withdraw(queue, mode .. ' ' .. claim, held)
  end
  if hasWaiters then
    rules(batch).wakeLater(key, queue)
  end
  return held
end

-- now, micros       the server's time, once it was read
-- number            the latest grant's number
-- mode, ttl, value  the latest quiet grant's text, since those of one batch are mostly alike
-- rules             once they were built
local batch = {now = false, micros = false, number = false}
local keyCount = #KEYS

-- Most batches meet no contention at all, and one look can say so for all their operations.
local touched
if keyCount > 5 then
  local expectedAbsent, count, at = {}, 0, 4
  for keyAt = 2, keyCount, 2 do
    count = count + 1
    expectedAbsent[count] = KEYS[keyAt + 1]
    if ARGV[at] == 'acquire' then
      count, at = count + 1, at + 2
      expectedAbsent[count] = KEYS[keyAt]
    end
    at = at + 3
  end
  touched = call('exists', unpack(expectedAbsent)) == 0 and {}
end

local replies, count, at = {0, 0}, 1, 4
for keyAt = keyCount > 1 and 2 or 1, keyCount, 2 do
  local name, key, isQuiet, ok, reply = ARGV[at], KEYS[keyAt]
  if touched then
    isQuiet, touched[key] = not touched[key], true
  end
  if name == 'acquire' then
    ok, reply = pcall(acquire, batch, key, KEYS[keyAt + 1], isQuiet,
        ARGV[at + 1], ARGV[at + 2], ARGV[at + 3], ARGV[at + 4])
    at = at + 2
  elseif name == 'release' then
    ok, reply = pcall(release, batch, key, KEYS[keyAt + 1], isQuiet, ARGV[at + 1], ARGV[at + 2])
  else
    ok, reply = pcall(rules(batch)[name], key, ARGV[at + 1], ARGV[at + 2])
  end
  count, at = count + 1, at + 3
  replies[count] = ok and reply or type(reply) == 'table' and reply.err or tostring(reply)
end

if ARGV[3] == '0' then
  if batch.number then
    call('hset', KEYS[1], 'number', string.format('%d', batch.number))
  end
elseif batch.now then
  -- A voter stores only confirmed numbers, since no other becomes a token. It puts its lease on
  -- record, and learns the longest that is in use.
  local now, lease, recordedUntil = batch.now, ARGV[3] + 0, 0
  local counter = call('hgetall', KEYS[1])
  replies[1] = lease
  for i = 1, #counter, 2 do
    local field = counter[i]
    if field == ARGV[3] then
      recordedUntil = counter[i + 1] + 0
    elseif field ~= 'number' and tonumber(counter[i + 1]) < now then
      call('hdel', KEYS[1], field)
    elseif field ~= 'number' then
      replies[1] = math.max(replies[1], tonumber(field))
    end
  end
  if recordedUntil < now + lease then
    call('hset', KEYS[1], ARGV[3], string.format('%d', now + 2 * lease))
  end
end

if batch.rules then
  batch.rules.sendHints()
end
-- Turning a table into a reply costs as much as two commands.
return count == 2 and replies[1] == 0 and tonumber(replies[2]) or replies
