-- wrk script: every request looks up a random one of the first COUNT orders.
--   wrk -s poll.lua URL -- COUNT SELLER_CODE

dofile(os.getenv("BENCH") .. "/order.lua")

local count, template

function init(args)
  count = tonumber(args[1])
  local secret = { Authorization = "Bearer correct-horse-battery" }
  template = wrk.format("GET", "/v1/orders/" .. args[2] .. "%09d", secret)
end

function request()
  return template:format(math.random(count))
end
