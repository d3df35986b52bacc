-- wrk script: every new order goes on to be confirmed and paid with the test method.
--   wrk -s purchase.lua URL -- OFFER PREFIX

dofile(os.getenv("BENCH") .. "/order.lua")

local order = request
local CONFIRM = wrk.format("POST", "/v1/orders/#/confirm",
  { Authorization = "Bearer correct-horse-battery", Host = "bench" }, '{"method":"test"}')
local PAY = wrk.format("POST", "/v1/test/payments/#/succeed", { Host = "bench" }, "")
local before_order, after_order = CONFIRM:match("^(.-)#(.*)$")
local before_payment, after_payment = PAY:match("^(.-)#(.*)$")

-- wrk keeps nothing for a connection, so whichever is free takes a buyer's next step.
local steps, first, last = {}, 1, 0

function request()
  if first > last then return order() end
  local step = steps[first]
  steps[first], first = nil, first + 1
  return step
end

function response(status, _, body)
  local step
  if status == 201 then
    step = before_order .. body:match('"order":"(%w+)"') .. after_order
  elseif body:find('"pay_url"', 1, true) then
    step = before_payment .. body:match('"payment":"([%w_]+)"') .. after_payment
  else
    return
  end
  last = last + 1
  steps[last] = step
end
