-- Runs a batch of operations. Each one fails alone, and each is safe to repeat.
--
-- KEYS    the counter, then for each operation its key and that key's queue.
--         While a slot migrates, Redis runs only calls with one key: then there is one operation,
--         and KEYS is its key alone.
-- ARGV[1] 'publish' or 'spublish', to reach Redisson's waiters
-- ARGV[2] this process, as pid@host
-- ARGV[3] the lease to record for RedLock's quarantine, in ms, or '0'
-- ARGV[4] onwards, the operations: a name from the bottom of this file, then its arguments
-- Reply   the longest recorded lease, then each operation's result. A string is an error.
--
-- A mode is 'x' (exclusive), 'r' (read), or 'p' and a number of permits.
-- key      hash: 'mode' = 'holdfast:<mode>'; <claim> = '<mode> <since ms> <lasts ms> <pid@host>'
-- queue    sorted set: '<mode> <claim>' scored by arrival in microseconds, and
--          '~<mode> <claim>' scored by minus the time in ms at which that place expires
-- counter  hash: 'number' = the last grant's number; <lease ms> = when that lease's use ends

local call = redis.call
local hasHelpers = #KEYS > 1
local CHANNEL = 'redisson_lock__channel:'
-- A place that stands for Redisson's waiters, who would never win the race against our next claim.
local GUEST, GUEST_MS = 'g -', 3
local PAGE = 32

local micros, now, nowText, lastNumber, longestLease, toWake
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
    nowText = whole(now)
  end
end

-- Floored by the clock, so that numbers still rise after the counter was lost.
local function raiseNumber(least, step)
  lastNumber = lastNumber or tonumber(call('hget', KEYS[1], 'number')) or 0
  lastNumber = math.max(lastNumber + step, least)
  return lastNumber
end

local function recordLease()
  local lease = tonumber(ARGV[3])
  local fields, recordedUntil = call('hgetall', KEYS[1]), 0
  longestLease = lease
  for i = 1, #fields, 2 do
    local other, ends = tonumber(fields[i]), tonumber(fields[i + 1])
    if other == lease then
      recordedUntil = ends
    elseif other and ends < now then
      call('hdel', KEYS[1], fields[i])
    elseif other then
      longestLease = math.max(longestLease, other)
    end
  end
  if recordedUntil < now + lease then
    call('hset', KEYS[1], ARGV[3], whole(now + 2 * lease))
  end
end

-- Holders ---------------------------------------------------------------------------------------

-- A key of another type holds no claim of ours, which is an answer and not an error.
local function onHash(command, key, field)
  local reply = redis.pcall(command, key, field)
  if type(reply) ~= 'table' then
    return reply
  elseif string.find(reply.err, 'WRONGTYPE', 1, true) then
    return false
  end
  error(reply)
end

-- Returns {ms left, mode, claim, since, pid@host}, or nothing if the grant has run out.
local function liveGrant(claim, value)
  local mode, since, lasts, origin = string.match(value or '', '^(%w+) (%d+) (%d+) (.*)$')
  if mode and since + lasts >= now then
    return {since + lasts - now, mode, claim, since, origin}
  end
end

local function grantOf(key, claim)
  readClock()
  return liveGrant(claim, onHash('hget', key, claim))
end

local function extend(key, grant, ttl)
  local lasts = whole(now - grant[4] + math.max(grant[1], tonumber(ttl)))
  call('hset', key, grant[3], grant[2] .. ' ' .. grant[4] .. ' ' .. lasts .. ' ' .. grant[5])
  call('pexpire', key, ttl, 'gt')
end

-- Drops the grants that ran out, and returns the others and the mode in which they hold the key.
local function survey(key)
  readClock()
  local fields, grants, mode, stored = call('hgetall', key), {}, nil, nil
  for i = 1, #fields, 2 do
    local grant = liveGrant(fields[i], fields[i + 1])
    if grant then
      grants[#grants + 1] = grant
      mode = mode == 'x' and mode or grant[2]
    elseif fields[i] == 'mode' then
      stored = fields[i + 1]
    else
      call('hdel', key, fields[i])
    end
  end
  if not mode then
    call('del', key)
  elseif stored ~= 'holdfast:' .. mode then
    call('hset', key, 'mode', 'holdfast:' .. mode)
  end
  return grants, mode
end

-- Returns our mode for a key of ours, or else a grant that stands for another library's holder.
local function inspect(key)
  local kind = call('type', key).ok
  if kind == 'none' then
    return
  end
  local mode = kind == 'hash' and call('hget', key, 'mode') or ''
  if string.sub(mode, 1, 9) == 'holdfast:' then
    return string.sub(mode, 10)
  end
  local ttl = call('pttl', key)
  if ttl >= 0 and kind == 'string' then
    return nil, {ttl, 'x', '', '', 'string'}
  elseif ttl >= 0 and kind == 'hash' then
    for _, field in ipairs(call('hrandfield', key, 2)) do
      if string.find(field, '^%x+%-%x+%-%x+%-%x+%-%x+:%-?%d+') then
        return nil, {ttl, mode == 'read' and 'r' or 'x', '', '', mode == '' and 'redisson' or 'rwlock'}
      end
    end
  end
  error({err = 'FOREIGN ' .. kind})
end

-- Waiters ---------------------------------------------------------------------------------------

local function leave(queue, place)
  return call('zrem', queue, place, '~' .. place) > 0
end

local function dropExpiredPlaces(queue)
  readClock()
  for _, expiry in ipairs(call('zrangebyscore', queue, '(-' .. nowText, '0')) do
    leave(queue, string.sub(expiry, 2))
  end
end

local function keepPlace(queue, place, lasts, arrival)
  if arrival == '0' then
    local last = call('zrange', queue, -1, -1, 'withscores')[2]
    arrival = whole(math.max(micros, (tonumber(last) or 0) + 1))
  end
  call('zadd', queue, 'nx', arrival, place)
  call('zadd', queue, whole(-(now + lasts)), '~' .. place)
  if call('pttl', queue) < lasts then
    call('pexpire', queue, whole(lasts))
  end
end

local function requireSameSize(mode, other)
  if mode ~= other and string.sub(mode, 1, 1) == 'p' and string.sub(other, 1, 1) == 'p' then
    error({err = 'PERMITS ' .. string.sub(other, 2)})
  end
end

local function capacity(mode)
  return mode == 'x' and 1 or tonumber(string.sub(mode, 2)) or math.huge
end

-- Returns the earlier place that keeps this one out, given room for so many more holders.
local function blockingPlace(queue, place, mode, room, arrival, waits)
  local upTo, offset = arrival == '0' and '+inf' or arrival, 0
  repeat
    local places = call('zrangebyscore', queue, '1', upTo, 'limit', offset, PAGE)
    for _, other in ipairs(places) do
      if other == place then
        return
      elseif waits or other ~= GUEST then
        local otherMode = string.match(other, '^%w+')
        requireSameSize(mode, otherMode)
        room = room - 1
        if otherMode ~= mode or room == 0 then
          return other
        end
      end
    end
    offset = offset + PAGE
  until #places < PAGE
end

local function wakeLater(key, queue)
  toWake = toWake or {}
  toWake[queue] = key
end

-- Tells just those at the front who could now get in, each on the channel of its own factory.
local function wake(key, queue)
  dropExpiredPlaces(queue)
  local heldAs, front, room = onHash('hget', key, 'mode'), nil, 0
  for _, place in ipairs(call('zrangebyscore', queue, '2', '+inf', 'limit', 0, PAGE)) do
    local mode, claim, factory = string.match(place, '^(%w+) (([^.]+).*)$')
    if not front and (not heldAs or heldAs == 'holdfast:' .. mode) then
      front, room = mode, capacity(mode) - (heldAs and call('hlen', key) - 1 or 0)
    end
    if mode ~= front or room < 1 then
      return
    end
    room = room - 1
    call('publish', CHANNEL .. 'holdfast:' .. factory, claim)
  end
end

-- Returns whether any of Redisson's waiters heard. Its read-write lock has a channel of its own,
-- used where the namespace is empty, which is where the counter's key starts with the byte 255.
local function wakeRedisson(key)
  local open, close = '{', '}'
  if string.find(key, '{', 1, true) then
    open, close = '', ''
  end
  -- This fails for a name whose channel is in another slot, which Redisson cannot lock anyway.
  local plain = redis.pcall(ARGV[1], CHANNEL .. open .. key .. close, '0')
  local readWrite = (not hasHelpers or string.byte(KEYS[1]) == 255)
      and redis.pcall(ARGV[1], 'redisson_rwlock:' .. open .. key .. close, '1')
  return (tonumber(plain) or 0) + (tonumber(readWrite) or 0) > 0
end

-- Operations ------------------------------------------------------------------------------------

-- The grants of a batch are mostly alike, so their texts are built once.
local lastMode, lastTtl, modeField, value

local function grant(key, claim, ttl, mode, heldAs)
  local number = raiseNumber(micros, 1)
  if mode ~= lastMode or ttl ~= lastTtl then
    lastMode, lastTtl = mode, ttl
    modeField, value = 'holdfast:' .. mode, mode .. ' ' .. nowText .. ' ' .. ttl .. ' ' .. ARGV[2]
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

-- terms: '<ms to keep a place, or 0> <arrival, or 0 for now> <privilege>'. The privilege is empty,
-- '*' to pass the queue, or the exclusive claim from which this reader downgrades.
-- Returns the grant's number, or else {ms until that may change} or the grant that is in the way.
local function acquire(key, queue, claim, ttl, mode, terms)
  readClock()
  if isQuiet or (queue and call('exists', key, queue) == 0) then
    return grant(key, claim, ttl, mode)
  end
  local patience, arrival, privilege = string.match(terms, '^(%d+) (%d+) (.*)$')
  local place, room = mode .. ' ' .. claim, capacity(mode)
  local heldAs, refusal = inspect(key)
  local own = heldAs and grantOf(key, claim)
  local downgrades = heldAs and #privilege > 1 and grantOf(key, privilege)
  if heldAs and not own and not downgrades then
    local count, grants = call('hlen', key) - 1, nil
    if heldAs ~= mode or count >= room then
      grants, heldAs = survey(key)
      count = #grants
    end
    if heldAs and (heldAs ~= mode or count >= room) then
      requireSameSize(mode, heldAs)
      refusal = grants[1]
      for _, other in ipairs(grants) do
        refusal = other[1] < refusal[1] and other or refusal
      end
    end
    room = room - count
  end
  if not queue then
    return refusal or error({err = 'MIGRATING'})
  elseif own then
    extend(key, own, ttl)
    return raiseNumber(micros, 1)
  end
  dropExpiredPlaces(queue)
  if not refusal and not downgrades and privilege ~= '*' then
    local blocker = blockingPlace(queue, place, mode, room, arrival, patience ~= '0')
    refusal = blocker and {-call('zscore', queue, '~' .. blocker) - now}
  end
  if refusal then
    if patience ~= '0' then
      keepPlace(queue, place, tonumber(patience), arrival)
    end
    return refusal
  end
  if leave(queue, place) and mode ~= 'x' and call('zcard', queue) >= 2 * PAGE then
    wakeLater(key, queue)
  end
  return grant(key, claim, ttl, mode, heldAs)
end

-- Returns 1 if the claim held the key, and 0 if it had at most a place.
local function release(key, queue, claim, mode)
  local held = onHash('hdel', key, claim) == 1
  if held then
    local fields = call('hlen', key)
    if fields == 1 then
      call('del', key)
    end
    -- A crowd of readers is not surveyed at each exit: whoever it keeps out does that.
    if fields == 1 or ((mode == 'x' or fields <= PAGE) and #survey(key) == 0) then
      if wakeRedisson(key) and queue then
        readClock()
        keepPlace(queue, GUEST, GUEST_MS, '1')
      end
    end
  elseif queue then
    leave(queue, mode .. ' ' .. claim)
  end
  if queue and not isQuiet and call('exists', queue) == 1 then
    wakeLater(key, queue)
  end
  return held and 1 or 0
end

local function renew(key, _, claim, ttl)
  local own = grantOf(key, claim)
  if own then
    extend(key, own, ttl)
  end
  return own and 1 or 0
end

-- Makes later numbers exceed this one, provided that the claim still holds the key.
local function confirm(key, _, claim, number)
  return grantOf(key, claim) and raiseNumber(tonumber(number), 0) and 1 or 0
end

local function holders(key)
  local heldAs, foreign = inspect(key)
  return heldAs and (survey(key)) or {foreign}
end

-- The key is a job's marker: '<tick> <caller>'. A repeat writes again so that WAIT covers it.
local function advance(key, _, tick, caller)
  local marker, ours = call('get', key), tick .. ' ' .. caller
  if marker and marker ~= ours and string.sub(marker, 1, #tick) >= tick then
    return 0
  end
  call('set', key, ours)
  return 1
end

-- Returns an operation and how many arguments it takes.
local function named(name)
  if name == 'acquire' then return acquire, 4
  elseif name == 'release' then return release, 2
  elseif name == 'renew' then return renew, 2
  elseif name == 'confirm' then return confirm, 2
  elseif name == 'advance' then return advance, 2
  end
  return holders, 0
end

-- Most batches meet no contention at all, and one look can say so for all their operations.
local function batchIsQuiet()
  local expectedAbsent, count, at = {}, 0, 4
  for keyAt = 2, #KEYS, 2 do
    local operation, arguments = named(ARGV[at])
    expectedAbsent[count + 1] = KEYS[keyAt + 1]
    expectedAbsent[count + 2] = operation == acquire and KEYS[keyAt] or nil
    count, at = count + (operation == acquire and 2 or 1), at + 1 + arguments
  end
  return call('exists', unpack(expectedAbsent, 1, count)) == 0
end

local touched = #KEYS > 5 and batchIsQuiet() and {}
local replies, at, keyAt = {0}, 4, hasHelpers and 2 or 1
while ARGV[at] do
  local operation, arguments = named(ARGV[at])
  if touched then
    isQuiet, touched[KEYS[keyAt]] = not touched[KEYS[keyAt]], true
  end
  local ok, reply = pcall(operation, KEYS[keyAt], KEYS[keyAt + 1],
      ARGV[at + 1], ARGV[at + 2], ARGV[at + 3], ARGV[at + 4])
  replies[#replies + 1] = ok and reply or type(reply) == 'table' and reply.err or tostring(reply)
  at, keyAt = at + 1 + arguments, keyAt + 2
end

if lastNumber then
  call('hset', KEYS[1], 'number', whole(lastNumber))
end
if now and ARGV[3] ~= '0' then
  recordLease()
  replies[1] = longestLease
end
if toWake then
  for queue, key in pairs(toWake) do
    -- Waiters also ask again by themselves, so a failed hint must not fail the batch.
    pcall(wake, key, queue)
  end
end
return replies
