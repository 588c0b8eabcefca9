-- Runs first on each connection: proves that the server answers, and that this user may lock.
--
-- ARGV[1] a key in the namespace
-- ARGV[2] one of the channels in use
-- ARGV[3] onwards, further commands that this set-up needs, of those in `optional`
-- Reply   the ACL rules that are lacking, then INFO's text or ''. Empty before Redis 7.

if not redis.acl_check_cmd then
  return {}
end

local key, channel = ARGV[1], ARGV[2]
local needed = {
  {'evalsha', '0', '0'}, {'time'}, {'scan', '0'},
  {'exists', key}, {'type', key}, {'del', key}, {'pexpire', key, '1'}, {'pttl', key},
  {'get', key}, {'set', key, '1'},
  {'hget', key, '1'}, {'hset', key, '1', '1'}, {'hdel', key, '1'}, {'hlen', key},
  {'hgetall', key}, {'hrandfield', key},
  {'zadd', key, '1', '1'}, {'zrem', key, '1'}, {'zcard', key}, {'zscore', key, '1'},
  {'zrange', key, '0', '0'}, {'zrangebyscore', key, '0', '0'},
  {'publish', channel, '0'}, {'subscribe', channel}, {'unsubscribe', channel},
}
local optional = {
  info = {'info'}, wait = {'wait', '0', '0'}, asking = {'asking'},
  spublish = {'spublish', channel, '0'}, ssubscribe = {'ssubscribe', channel},
  sunsubscribe = {'sunsubscribe', channel}, rwlock = {'subscribe', 'redisson_rwlock:probe'},
}
for i = 3, #ARGV do
  needed[#needed + 1] = optional[ARGV[i]]
end

local lacking = {}
for _, command in ipairs(needed) do
  if not redis.acl_check_cmd(unpack(command)) then
    lacking[#lacking + 1] = '+' .. command[1]
  end
end
local info = redis.acl_check_cmd('info') and redis.call('info', 'server', 'memory') or ''
return {table.concat(lacking, ' '), info}
