-- wrk script: groups of 1 to 4 new people fill one stadium after another, each to its last seat.
--   wrk -s stadium.lua URL -- SEATS
-- The offers are s100, s101 and so on.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local seats, left, second
local serial, stadium = 3800000000, 100
local templates = {}
-- wrk builds one request to check it, and does not send that one.
local is_checked = false

function init(args)
  seats = tonumber(args[1])
  left = seats
end

local function prepare()
  local attendees = {}
  for size = 1, 4 do
    attendees[size] = '{"name":"Li Wei","document":{"type":"passport","number":"S%s' .. size .. '"}}'
    local body = '{"form_id":"form-stadium-%s","issued_at":"' .. os.date("!%Y-%m-%dT%H:%M:%SZ", second)
      .. '","secret":"correct-horse-battery","contact":{"name":"Li Wei","phone":"+861%s"},'
      .. '"offer":"s%d","class":"standard","attendees":[' .. table.concat(attendees, ",") .. "]}"
    -- The serial has ten digits, and the stadium three.
    local length = #body:gsub("%%[sd]", "") + 10 * (2 + size) + 3
    templates[size] = "POST /v1/orders HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n"
      .. "Content-Length: " .. length .. "\r\n\r\n" .. body
  end
end

function request()
  local now = os.time()
  if now ~= second then
    second = now
    prepare()
  end
  if left == 0 then
    stadium, left = stadium + 1, seats
  end
  serial = serial + 1
  local digits, size = string.format("%d", serial), math.min(math.random(4), left)
  if is_checked then left = left - size end
  is_checked = true
  return string.format(templates[size], digits, digits, stadium, digits, digits, digits, digits)
end
