-- Returns the server's time, in ms and in microseconds.
local function readClock()
  local time = redis.call('time')
  local micros = time[1] * 1000000 + time[2]
  return (micros - micros % 1000) / 1000, micros
end

-- The rules for a name that is held or waited for. locks.lua describes the keys.
-- Building them costs as much as taking a free name, so it waits until an operation needs one.
local function newRules(now, micros)
  local call = redis.call
  -- A place for Redisson's waiters, who would never win the race against our next claim.
  local GUEST, GUEST_MS = 'g -', 3
  local PAGE = 32
  local toWake, swept = {}, {}

  local function whole(number)
    return string.format('%d', number)
  end

  -- A key of another type holds no claim of ours, which is an answer and not an error.
  local function fromHash(reply)
    if type(reply) ~= 'table' then
      return reply
    end
    return not string.find(reply.err, 'WRONGTYPE', 1, true) and error(reply)
  end

  -- Holders -------------------------------------------------------------------------------------

  -- Returns {ms left, mode, claim, since, pid@host}, or nothing if the grant has run out.
  local function liveGrant(claim, value)
    if not value then
      return
    end
    local mode, since, lasts, origin = string.match(value, '^(%w+) (%d+) (%d+) (.*)$')
    if mode and since + lasts >= now then
      return {since + lasts - now, mode, claim, since, origin}
    end
  end

  local function grantOf(key, claim)
    return liveGrant(claim, fromHash(redis.pcall('hget', key, claim)))
  end

  local function extend(key, grant, ttl)
    local lasts = whole(now - grant[4] + math.max(grant[1], tonumber(ttl)))
    call('hset', key, grant[3], grant[2] .. ' ' .. grant[4] .. ' ' .. lasts .. ' ' .. grant[5])
    call('pexpire', key, ttl, 'gt')
  end

  -- Drops the grants that ran out, and returns the others and the mode in which they hold the key.
  local function survey(key)
    local fields, grants, mode, stored = call('hgetall', key), {}, nil, nil
    for i = 1, #fields, 2 do
      local grant = fields[i] ~= 'mode' and liveGrant(fields[i], fields[i + 1])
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
    local mode = fromHash(redis.pcall('hget', key, 'mode')) or ''
    local ours = string.match(mode, '^holdfast:(.*)')
    local kind = ours or call('type', key).ok
    if ours or kind == 'none' then
      return ours
    end
    local ttl = call('pttl', key)
    if ttl >= 0 and kind == 'string' then
      return nil, {ttl, 'x', '', '', 'string'}
    elseif ttl >= 0 and kind == 'hash' then
      for _, field in ipairs(call('hrandfield', key, 2)) do
        if string.find(field, '^%x+%-%x+%-%x+%-%x+%-%x+:%-?%d+') then
          local library = mode == '' and 'redisson' or 'rwlock'
          return nil, {ttl, mode == 'read' and 'r' or 'x', '', '', library}
        end
      end
    end
    error({err = 'FOREIGN ' .. kind})
  end

  -- Waiters -------------------------------------------------------------------------------------

  local function leave(queue, place)
    return call('zrem', queue, place, '~' .. place) > 0
  end

  local function dropExpiredPlaces(queue)
    if not swept[queue] then
      for _, expiry in ipairs(call('zrangebyscore', queue, whole(1 - now), '0')) do
        leave(queue, string.sub(expiry, 2))
      end
      swept[queue] = true
    end
  end

  local function keepPlace(queue, place, lasts, arrival)
    if arrival == '0' then
      local last = call('zrange', queue, '-1', '-1', 'withscores')[2]
      arrival = whole(math.max(micros, (tonumber(last) or 0) + 1))
    end
    -- A place that is already there keeps its earlier arrival, and gets the later expiry.
    call('zadd', queue, 'lt', arrival, place, whole(-(now + lasts)), '~' .. place)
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
    local page = math.min(room + 1, PAGE)
    repeat
      local places = call('zrangebyscore', queue, '1', upTo, 'limit', offset, page)
      for i = 1, #places do
        local other = places[i]
        if other == place then
          return
        elseif waits or other ~= GUEST then
          local otherMode = string.match(other, '^%w+')
          room = room - 1
          if otherMode ~= mode or room == 0 then
            requireSameSize(mode, otherMode)
            return other
          end
        end
      end
      offset = offset + page
    until #places < page
  end

  local function wakeLater(key, queue)
    toWake[queue] = key
  end

  -- Tells just those at the front who could now get in, each on the channel of its own factory.
  local function wake(key, queue)
    dropExpiredPlaces(queue)
    local heldAs, front, room = fromHash(redis.pcall('hget', key, 'mode')), nil, 0
    local places = call('zrangebyscore', queue, '2', '+inf', 'limit', '0', '1')
    if places[1] and string.sub(places[1], 1, 1) ~= 'x' then
      places = call('zrangebyscore', queue, '2', '+inf', 'limit', '0', PAGE)
    end
    for _, place in ipairs(places) do
      local mode, claim, factory = string.match(place, '^(%w+) (([^.]+).*)$')
      if not front and (not heldAs or heldAs == 'holdfast:' .. mode) then
        front, room = mode, capacity(mode) - (heldAs and call('hlen', key) - 1 or 0)
      end
      if mode ~= front or room < 1 then
        return
      end
      room = room - 1
      call('publish', 'redisson_lock__channel:holdfast:' .. factory, claim)
    end
  end

  -- Operations ----------------------------------------------------------------------------------

  -- terms: '<ms to keep a place, or 0> <arrival, or 0 for now> <privilege>'. The privilege is
  -- empty, '*' to pass the queue, or the exclusive claim from which this reader downgrades.
  -- Returns a refusal: {ms until that may change}, or the grant that is in the way. Or else nil,
  -- whether the key has other holders, and whether this claim has it already.
  local function admit(key, queue, claim, ttl, mode, terms)
    local patience, arrival, privilege = string.match(terms, '^(%d+) (%d+) (.*)$')
    local place, room = mode .. ' ' .. claim, capacity(mode)
    local heldAs, refusal = inspect(key)
    local own = heldAs and grantOf(key, claim)
    local downgrades = heldAs and #privilege > 1 and grantOf(key, privilege)
    if heldAs and not own and not downgrades then
      -- Fields are counted first, which is cheap but includes the grants that ran out.
      local count = heldAs ~= mode and room or mode == 'r' and 0 or call('hlen', key) - 1
      if count >= room then
        local grants
        grants, heldAs = survey(key)
        count = #grants
        if heldAs and (heldAs ~= mode or count >= room) then
          requireSameSize(mode, heldAs)
          refusal = grants[1]
          for _, other in ipairs(grants) do
            refusal = other[1] < refusal[1] and other or refusal
          end
        end
      end
      room = room - count
    end
    if not queue then
      return refusal or error({err = 'MIGRATING'})
    elseif own then
      extend(key, own, ttl)
      return nil, true, true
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
    return nil, heldAs
  end

  -- Ends a claim for which HDEL found no grant.
  local function withdraw(queue, place, deleted)
    fromHash(deleted)
    if queue then
      leave(queue, place)
    end
    return 0
  end

  local function renew(key, claim, ttl)
    local own = grantOf(key, claim)
    if own then
      extend(key, own, ttl)
    end
    return own and 1 or 0
  end

  -- Makes later numbers exceed this one, provided that the claim still holds the key.
  local function confirm(key, claim, number)
    if not grantOf(key, claim) then
      return 0
    elseif tonumber(number) > tonumber(call('hget', KEYS[1], 'number') or '0') then
      call('hset', KEYS[1], 'number', number)
    end
    return 1
  end

  local function holders(key)
    local heldAs, foreign = inspect(key)
    return heldAs and (survey(key)) or {foreign}
  end

  -- The key is a job's marker: '<tick> <caller>'. A repeat writes again so that WAIT covers it.
  local function advance(key, tick, caller)
    local marker, ours = call('get', key), tick .. ' ' .. caller
    if marker and marker ~= ours and string.sub(marker, 1, #tick) >= tick then
      return 0
    end
    call('set', key, ours)
    return 1
  end

  -- A crowd of readers is not surveyed at each exit: whoever it keeps out does that.
  local function isVacated(key, mode, fields)
    return (mode == 'x' or fields <= PAGE) and #survey(key) == 0
  end

  -- Takes the replies to the messages for Redisson's waiters: how many heard, or an error.
  local function letRedissonIn(queue, plain, readWrite)
    if (tonumber(plain) or 0) + (tonumber(readWrite) or 0) > 0 then
      keepPlace(queue, GUEST, GUEST_MS, '1')
    end
  end

  local function sendHints()
    for queue, key in pairs(toWake) do
      -- Waiters also ask again by themselves, so a failed hint must not fail the batch.
      pcall(wake, key, queue)
    end
  end

  return {
    admit = admit, renew = renew, confirm = confirm, holders = holders, advance = advance,
    isVacated = isVacated, letRedissonIn = letRedissonIn, withdraw = withdraw,
    wakeLater = wakeLater, sendHints = sendHints,
  }
end
