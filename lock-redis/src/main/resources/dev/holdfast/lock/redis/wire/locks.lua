-- Runs a batch of operations. Each one fails alone, and each is safe to repeat. This file takes and
-- frees a name that nobody else wants; rules.lua, which is put before it, does the rest.
--
-- KEYS    the counter, then for each operation its key and that key's queue.
--         While a slot migrates, Redis runs only calls with one key: then there is one operation,
--         and KEYS is its key alone.
-- ARGV[1] 'publish' or 'spublish', to reach Redisson's waiters
-- ARGV[2] this process, as pid@host
-- ARGV[3] the lease to record for RedLock's quarantine, in ms, or '0'
-- ARGV[4] onwards, the operations: acquire, release or a name in rules.lua, then its arguments
-- Reply   the longest recorded lease, then each operation's result. A string is an error.
--
-- A mode is 'x' (exclusive), 'r' (read), or 'p' and a number of permits.
-- key      hash: 'mode' = 'holdfast:<mode>'; <claim> = '<mode> <since ms> <lasts ms> <pid@host>'
-- queue    sorted set: '<mode> <claim>' scored by arrival in microseconds, and
--          '~<mode> <claim>' scored by minus the time in ms at which that place expires
-- counter  hash: 'number' = the last number in use; <lease ms> = when that lease's use ends

local call = redis.call
local hasHelpers, isVoter = #KEYS > 1, ARGV[3] ~= '0'
local hasNoNamespace = not hasHelpers or string.byte(KEYS[1]) == 255

local micros, now, counter, lastNumber, mustStoreNumber, builtRules
-- Set while the current operation is known to have no queue and, if it acquires, no key either.
local isQuiet

local function whole(number)
  return string.format('%d', number)
end

local function readClock()
  if not now then
    local time = call('time')
    micros = time[1] * 1000000 + time[2]
    now = math.floor(micros / 1000)
  end
end

-- Floored by the clock, so that numbers still rise after the counter was lost. A voter stores only
-- the numbers that are confirmed, with a step of 0, since no other becomes a token.
local function raiseNumber(least, step)
  if not counter then
    counter, lastNumber = call('hgetall', KEYS[1]), 0
    for i = 1, #counter, 2 do
      lastNumber = counter[i] == 'number' and tonumber(counter[i + 1]) or lastNumber
    end
  end
  lastNumber = math.max(lastNumber + step, least)
  mustStoreNumber = mustStoreNumber or step == 0 or not isVoter
  return lastNumber
end

-- A key of another type holds no claim of ours, which is an answer and not an error.
local function onHash(command, key, field)
  local reply = redis.pcall(command, key, field)
  if reply == 1 or type(reply) ~= 'table' then
    return reply
  elseif string.find(reply.err, 'WRONGTYPE', 1, true) then
    return false
  end
  error(reply)
end

-- The grants of a batch are mostly alike, so their texts are built once.
local lastMode, lastTtl, modeField, value

local function grant(key, claim, ttl, mode, heldAs)
  local number = raiseNumber(micros, 1)
  if mode ~= lastMode or ttl ~= lastTtl then
    lastMode, lastTtl = mode, ttl
    modeField = 'holdfast:' .. mode
    value = mode .. ' ' .. whole(now) .. ' ' .. ttl .. ' ' .. ARGV[2]
  end
  if heldAs then
    call('hset', key, claim, value)
    call('pexpire', key, ttl, 'gt')
  else
    call('hset', key, 'mode', modeField, claim, value)
    call('pexpire', key, ttl)
  end
  return number
end

local function rules()
  readClock()
  builtRules = builtRules or newRules(micros, now, whole, onHash, raiseNumber, grant)
  return builtRules
end

local function acquire(key, queue, claim, ttl, mode, terms)
  if isQuiet or (queue and call('exists', key, queue) == 0) then
    readClock()
    return grant(key, claim, ttl, mode)
  end
  return rules().acquire(key, queue, claim, ttl, mode, terms)
end

-- Returns whether any of Redisson's waiters heard. Its read-write lock has a channel of its own,
-- used where the namespace is empty, which is where the counter's key starts with the byte 255.
local function wakeRedisson(key)
  local open, close = '{', '}'
  if string.find(key, '{', 1, true) then
    open, close = '', ''
  end
  -- This fails for a name whose channel is in another slot, which Redisson cannot lock anyway.
  local plain = redis.pcall(ARGV[1], 'redisson_lock__channel:' .. open .. key .. close, '0')
  local readWrite = hasNoNamespace
      and redis.pcall(ARGV[1], 'redisson_rwlock:' .. open .. key .. close, '1')
  return (plain ~= 0 and type(plain) == 'number')
      or (readWrite and readWrite ~= 0 and type(readWrite) == 'number')
end

-- Returns 1 if the claim held the key, and 0 if it had at most a place.
local function release(key, queue, claim, mode)
  local held = onHash('hdel', key, claim) == 1
  if held then
    local fields = call('hlen', key)
    if fields == 1 then
      call('del', key)
    end
    if (fields == 1 or rules().isVacated(key, mode, fields)) and wakeRedisson(key) and queue then
      rules().letRedissonIn(queue)
    end
  elseif queue then
    rules().leave(queue, mode .. ' ' .. claim)
  end
  if queue and not isQuiet and call('exists', queue) == 1 then
    rules().wakeLater(key, queue)
  end
  return held and 1 or 0
end

-- Returns how many arguments an operation takes.
local function arity(name)
  return name == 'acquire' and 4 or name == 'holders' and 0 or 2
end

-- Most batches meet no contention at all, and one look can say so for all their operations.
local touched
if #KEYS > 5 then
  local expectedAbsent, count, at = {}, 0, 4
  for keyAt = 2, #KEYS, 2 do
    local acquires = ARGV[at] == 'acquire'
    expectedAbsent[count + 1] = KEYS[keyAt + 1]
    expectedAbsent[count + 2] = acquires and KEYS[keyAt] or nil
    count, at = count + (acquires and 2 or 1), at + 1 + arity(ARGV[at])
  end
  touched = call('exists', unpack(expectedAbsent, 1, count)) == 0 and {}
end

local replies, at, keyAt = {0}, 4, hasHelpers and 2 or 1
while ARGV[at] do
  local name = ARGV[at]
  local operation = name == 'acquire' and acquire or name == 'release' and release or rules()[name]
  if touched then
    isQuiet, touched[KEYS[keyAt]] = not touched[KEYS[keyAt]], true
  end
  local ok, reply = pcall(operation, KEYS[keyAt], KEYS[keyAt + 1],
      ARGV[at + 1], ARGV[at + 2], ARGV[at + 3], ARGV[at + 4])
  replies[#replies + 1] = ok and reply or type(reply) == 'table' and reply.err or tostring(reply)
  at, keyAt = at + 1 + arity(name), keyAt + 2
end

if mustStoreNumber then
  call('hset', KEYS[1], 'number', whole(lastNumber))
end

-- A voter puts its lease on record, and learns the longest that is in use.
if isVoter and now then
  local lease, recordedUntil = tonumber(ARGV[3]), 0
  counter, replies[1] = counter or call('hgetall', KEYS[1]), lease
  for i = 1, #counter, 2 do
    if counter[i] == ARGV[3] then
      recordedUntil = tonumber(counter[i + 1])
    elseif counter[i] ~= 'number' and tonumber(counter[i + 1]) < now then
      call('hdel', KEYS[1], counter[i])
    elseif counter[i] ~= 'number' then
      replies[1] = math.max(replies[1], tonumber(counter[i]))
    end
  end
  if recordedUntil < now + lease then
    call('hset', KEYS[1], ARGV[3], whole(now + 2 * lease))
  end
end

if builtRules then
  builtRules.sendHints()
end
return replies
