-- wrk script: orders for 1 to 5 new people, on random trains, stops and dates.
--   wrk -s rail.lua URL -- TRAINS_FILE PREFIX PAUSE_MS DATE...
-- Each line of the file is an offer id without its date, then the train's stop ids.

dofile(os.getenv("BENCH") .. "/order.lua") -- for its summary line

local trains, dates, prefix = {}, {}, nil
local serial, second = 3800000000, nil
local random = math.random

function init(args)
  for line in io.lines(args[1]) do
    local words = {}
    for word in line:gmatch("%S+") do words[#words + 1] = word end
    trains[#trains + 1] = words
  end
  prefix = args[2]
  local pause = tonumber(args[3])
  if pause > 0 then
    function delay() return pause end
  end
  for index = 4, #args do dates[#dates + 1] = args[index] end
end

-- One template for each size of group, so that a request is a single call of format.
local templates, lengths = {}, {}
local function prepare()
  local attendees = {}
  for size = 1, 5 do
    attendees[size] = '{"name":"Li Wei","document":{"type":"passport","number":"'
      .. prefix .. "%s" .. size .. '"}}'
    local body = '{"form_id":"form-' .. prefix .. '-%s","issued_at":"'
      .. os.date("!%Y-%m-%dT%H:%M:%SZ", second)
      .. '","secret":"correct-horse-battery","contact":{"name":"Li Wei","phone":"+861%s"},'
      .. '"offer":"%s%s","class":"second","from":"%s","to":"%s","attendees":['
      .. table.concat(attendees, ",") .. "]}"
    -- Everything but the offer and the stops: the serial has ten digits, and a date has eight.
    lengths[size] = #body:gsub("%%s", "") + 10 * (2 + size) + 8
    templates[size] = "POST /v1/orders HTTP/1.1\r\nHost: bench\r\n"
      .. "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n" .. body
  end
end

function request()
  local now = os.time()
  if now ~= second then
    second = now
    prepare()
  end
  serial = serial + 1
  local digits, size, train = string.format("%d", serial), random(5), trains[random(#trains)]
  local from, to = random(2, #train), random(2, #train - 1)
  if to >= from then to = to + 1 else from, to = to, from end
  from, to = train[from], train[to]
  return string.format(templates[size], lengths[size] + #train[1] + #from + #to, digits, digits,
    train[1], dates[random(#dates)], from, to, digits, digits, digits, digits, digits)
end
