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
-- A free name is taken and freed in the loop itself. Redis builds a script's functions anew for each
-- call, and with those and a pcall round each operation a lone cycle is 4% slower.

local KEYS, ARGV, call, try = KEYS, ARGV, redis.call, redis.pcall
local keyCount = #KEYS
local now, micros, rules

-- Returns the results of a function of rules.lua, or its error as a string.
local function consult(name, ...)
  if not now then
    now, micros = readClock()
  end
  rules = rules or newRules(now, micros)
  local ok, first, second, third = pcall(rules[name], ...)
  if ok then
    return first, second, third
  end
  return type(first) == 'table' and first.err or tostring(first)
end

-- An operation is quiet if it is known to have no queue and, if it acquires, no key either. Most
-- batches meet no contention at all, and one look can say so for all their operations.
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

-- The latest grant. Those of one batch are mostly alike, so their text is built once.
local number, lastMode, lastTtl, value

local replies, count, at, reply = keyCount > 3 and {0}, 1, 4
for keyAt = keyCount > 1 and 2 or 1, keyCount, 2 do
  local name, claim, key, queue, isQuiet = ARGV[at], ARGV[at + 1], KEYS[keyAt], KEYS[keyAt + 1]
  if touched then
    isQuiet, touched[key] = not touched[key], true
  end

  if name == 'acquire' then
    -- Replies with the grant's number, or a refusal.
    local ttl, mode, isShared, isRepeat = ARGV[at + 2], ARGV[at + 3]
    if isQuiet or (queue and call('exists', key, queue) == 0) then
      reply = nil
    else
      reply, isShared, isRepeat = consult('admit', key, queue, claim, ttl, mode, ARGV[at + 4])
    end
    if not reply and not isRepeat then
      if not now then
        now, micros = readClock()
      end
      if mode ~= lastMode or ttl ~= lastTtl then
        lastMode, lastTtl, value = mode, ttl, string.format('%s %d %s %s', mode, now, ttl, ARGV[2])
      end
      -- A full server refuses this write, and must still run the batch's releases.
      local written = isShared and try('hset', key, claim, value)
          or try('hset', key, 'mode', 'holdfast:' .. mode, claim, value)
      if type(written) == 'table' then
        reply = written.err
      elseif isShared then
        call('pexpire', key, ttl, 'gt')
      else
        call('pexpire', key, ttl)
      end
    end
    if not reply then
      -- Floored by the clock, so that numbers still rise after the counter was lost.
      number = (number or call('hget', KEYS[1], 'number') or 0) + 1
      number = number > micros and number or micros
      reply = number
    end
    at = at + 2

  elseif name == 'release' then
    -- Replies 1 if the claim held the key, and 0 if it had at most a place.
    local mode, hasWaiters = ARGV[at + 2], queue and not isQuiet and call('exists', queue) == 1
    reply = try('hdel', key, claim)
    if reply == 1 then
      -- With no namespace the counter's key starts with the byte 255, and Redisson may wait too.
      local fields, hasNamespace = call('hlen', key), queue and string.byte(KEYS[1]) ~= 255
      local isVacated = fields == 1
      if isVacated then
        call('del', key)
      elseif hasWaiters and mode == 'r' and hasNamespace then
        -- This makes room for nobody. If the others have run out, our waiters see that themselves.
        hasWaiters = false
      else
        isVacated = consult('isVacated', key, mode, fields) == true
      end
      if isVacated then
        local open, close = '{', '}'
        if string.find(key, '{', 1, true) then
          open, close = '', ''
        end
        -- This fails for a name whose channel is in another slot, which Redisson cannot lock.
        local plain = try(ARGV[1], 'redisson_lock__channel:' .. open .. key .. close, '0')
        local readWrite = hasNamespace and 0
            or try(ARGV[1], 'redisson_rwlock:' .. open .. key .. close, '1')
        if queue and (plain ~= 0 or readWrite ~= 0) then
          consult('letRedissonIn', queue, plain, readWrite)
        end
      end
    else
      reply = consult('withdraw', queue, mode .. ' ' .. claim, reply)
    end
    if hasWaiters then
      consult('wakeLater', key, queue)
    end

  else
    reply = consult(name, key, claim, ARGV[at + 2])
    if name == 'confirm' and reply == 1 and number then
      number = math.max(number, tonumber(ARGV[at + 2]))
    end
  end

  count, at = count + 1, at + 3
  if replies then
    replies[count] = reply
  end
end

local longestLease = 0
if ARGV[3] == '0' then
  if number then
    call('hset', KEYS[1], 'number', string.format('%d', number))
  end
elseif now then
  -- A voter stores only confirmed numbers, since no other becomes a token. It puts its lease on
  -- record, and learns the longest that is in use.
  local lease, recordedUntil = ARGV[3] + 0, 0
  local counter = call('hgetall', KEYS[1])
  longestLease = lease
  for i = 1, #counter, 2 do
    local field = counter[i]
    if field == ARGV[3] then
      recordedUntil = counter[i + 1] + 0
    elseif field ~= 'number' and tonumber(counter[i + 1]) < now then
      call('hdel', KEYS[1], field)
    elseif field ~= 'number' then
      longestLease = math.max(longestLease, tonumber(field))
    end
  end
  if recordedUntil < now + lease then
    call('hset', KEYS[1], ARGV[3], string.format('%d', now + 2 * lease))
  end
end

if rules then
  rules.sendHints()
end
if replies then
  replies[1] = longestLease
  return replies
end
-- Turning a table into a reply costs as much as two commands.
return longestLease == 0 and type(reply) == 'number' and reply or {longestLease, reply}
