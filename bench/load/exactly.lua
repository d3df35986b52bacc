-- wrk script: sends a set number of requests, and exits with 0 once all have succeeded.
--   wrk -s exactly.lua URL -- COUNT order OFFER PREFIX
--   wrk -s exactly.lua URL -- COUNT confirm|debit|pay SELLER_CODE

dofile(os.getenv("BENCH") .. "/order.lua")

local init_orders, order = init, request
local SECRET = { Authorization = "Bearer correct-horse-battery" }
local count, step, code
-- wrk builds one request to check it, and does not send that one.
local sent, succeeded = -1, 0

local steps = { order = order }
local function confirm(body)
  return wrk.format("POST", string.format("/v1/orders/%s%09d/confirm", code, sent), SECRET, body)
end
function steps.confirm()
  return confirm('{"method":"test"}')
end
function steps.debit()
  return confirm(string.format('{"method":"bank","bank":"工商银行","account":"6222021001%09d"}', sent))
end
function steps.pay()
  return wrk.format("POST", string.format("/v1/test/payments/%s%09d_1/succeed", code, sent), {}, "")
end

function init(args)
  count, step, code = tonumber(args[1]), steps[args[2]], args[3]
  if step == order then init_orders({ args[3], args[4] }) end
end

function request()
  sent = sent + 1
  -- A connection with nothing left to send waits, on half a request, for the others.
  return sent <= count and step() or "GET"
end

function response(status, _, body)
  if status >= 300 then
    io.stderr:write(status, " ", body, "\n")
    os.exit(1)
  end
  succeeded = succeeded + 1
  if succeeded == count then os.exit(0) end
end

function done()
  os.exit(1)
end
