-- The queue's steps, each of them atomic. ARGV[1] names the step.
--
-- Each lane is a stream with one consumer group, and each lease is a consumer of its own: so a lease is held for as
-- long as its consumer has a pending entry. `failures` has a field for every ticket that the queue holds.
local failures, delays, later = KEYS[1], KEYS[2], KEYS[3]
local streams = {single = KEYS[4], bulk = KEYS[5], refresh = KEYS[6]}
local GROUP = 'workers'
local steps = {}

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function stream_of(lane)
  if redis.call('EXISTS', streams[lane]) == 0 then
    redis.call('XGROUP', 'CREATE', streams[lane], GROUP, '0', 'MKSTREAM')
  end
  return streams[lane]
end

local function held(stream, token)
  local pending = redis.call('XPENDING', stream, GROUP, '-', '+', 1, token)[1]
  return pending and pending[1]
end

local function release(stream, token)
  local id = held(stream, token)
  if id then
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, token)
    redis.call('XDEL', stream, id)
  end
  return id
end

local function claim(stream, token, lease_ms)
  local stale = redis.call('XPENDING', stream, GROUP, 'IDLE', lease_ms, '-', '+', 1)[1]
  if stale then
    local entry = redis.call('XCLAIM', stream, GROUP, token, 0, stale[1])[1]
    redis.call('XGROUP', 'DELCONSUMER', stream, GROUP, stale[2])
    return entry
  end
  if redis.call('XLEN', stream) > redis.call('XPENDING', stream, GROUP)[1] then
    local read = redis.call('XREADGROUP', 'GROUP', GROUP, token, 'COUNT', 1, 'STREAMS', stream, '>')
    return read and read[1][2][1]
  end
end

-- A Redis that has lost some of the keys, as by eviction, would ignore tickets that it no longer holds.
local function start_afresh_if_torn()
  local tickets = redis.call('ZCARD', later)
  for _, stream in pairs(streams) do
    tickets = tickets + redis.call('XLEN', stream)
  end
  if tickets ~= redis.call('HLEN', failures) then
    redis.call('DEL', unpack(KEYS, 1, 6))
  end
end

function steps.offer(lane, ...)
  start_afresh_if_torn()
  local stream = stream_of(lane)
  for _, ticket in ipairs({...}) do
    if redis.call('HSETNX', failures, ticket, 0) == 1 then
      redis.call('XADD', stream, '*', 'ticket', ticket)
    end
  end
end

-- Returns a lease; or else the last id of each lane, after which to wait for news.
function steps.take(token, lease_ms, ...)
  for _, due in ipairs(redis.call('ZRANGE', later, '-inf', now(), 'BYSCORE', 'LIMIT', 0, 100)) do
    local lane, ticket = string.match(due, '^(%a+) (.*)$')
    redis.call('XADD', stream_of(lane), '*', 'ticket', ticket)
    redis.call('ZREM', later, due)
  end
  local last_ids = {}
  for _, lane in ipairs({...}) do
    local stream = stream_of(lane)
    local entry = claim(stream, token, lease_ms)
    if entry then
      local ticket = entry[2][2]
      return {'lease', ticket, lane, redis.call('HGET', failures, ticket) or 0, redis.call('HGET', delays, ticket) or 0}
    end
    local last = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
    table.insert(last_ids, last and last[1] or '0')
  end
  return {'none', unpack(last_ids)}
end

function steps.begin(lane, token, ticket, count)
  if held(stream_of(lane), token) then
    redis.call('HSET', failures, ticket, count)
  end
end

function steps.keep(lane, token)
  local stream = stream_of(lane)
  local id = held(stream, token)
  if id then
    redis.call('XCLAIM', stream, GROUP, token, 0, id, 'JUSTID')
  end
end

function steps.finish(lane, token, ticket)
  if release(stream_of(lane), token) then
    redis.call('HDEL', failures, ticket)
    redis.call('HDEL', delays, ticket)
  end
end

function steps.put_off(lane, token, ticket, delay_ms, count)
  if release(stream_of(lane), token) then
    redis.call('HSET', failures, ticket, count)
    redis.call('HINCRBY', delays, ticket, 1)
    redis.call('ZADD', later, now() + delay_ms, lane .. ' ' .. ticket)
  end
end

-- The key of the duty follows the queue's own.
function steps.lead(token, lease_ms)
  if (redis.call('GET', KEYS[7]) or token) == token then
    return redis.call('SET', KEYS[7], token, 'PX', lease_ms) and 1
  end
end

function steps.resign(token)
  if redis.call('GET', KEYS[7]) == token then
    redis.call('DEL', KEYS[7])
  end
end

return steps[ARGV[1]](unpack(ARGV, 2))
