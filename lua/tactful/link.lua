-- The connection to the daemon: one stream coming in, and a queue of requests going out. Nothing here waits.
local daemon = require("tactful.daemon")
local http = require("tactful.http")
local ui = require("tactful.ui")

local M = {}

local FIRST_RETRY, LONGEST_RETRY = 100, 3000
local RELAUNCH_AFTER = 60 * 1000
local TIMEOUT, SLOW_TIMEOUT = 15 * 1000, 11 * 60 * 1000

---@class tactful.Request
---@field path string
---@field body fun(): table Called as it is sent.
---@field slow? boolean It may take long, so those behind it do not wait for its answer.
---@field callback fun(fault?: string, result?: any)

---@class tactful.Listener
---@field opening fun(): table
---@field message fun(message: table)
---@field connected fun()
---@field disconnected fun()

M.id = ("nvim-%d-%d"):format(vim.uv.os_getpid(), os.time())

---@type "down"|"connecting"|"up"
M.status = "down"

--- Why it is down. The person hears of it once.
---@type string?
M.fault = nil

---@type tactful.Listener
local listener
---@type tactful.Request[]
local queue = {}
local awaiting_answer = false
--- The number of the latest connection, and of the last whose daemon was making way for a newer one.
local connection, departing = 0, 0
local is_wanted = false
local retry_after, launch_at = FIRST_RETRY, 0
local retry = assert(vim.uv.new_timer())

---@param body table
---@return fun(): table
local function constant(body)
  return function()
    return body
  end
end

---@param request tactful.Request
---@param on_end fun(fault?: string, result?: any, again?: tactful.Request) `again` is set if it may be sent again.
local function send(request, on_end)
  local body, answer = request.body(), nil
  http.post(daemon.socket, request.path, body, request.slow and SLOW_TIMEOUT or TIMEOUT, function(line)
    answer = line
  end, function(fault)
    if answer then
      return on_end(answer.error, answer.result)
    end
    local again = fault == http.TRY_AGAIN and vim.tbl_extend("force", request, { body = constant(body) }) or nil
    on_end(("The daemon did not answer (%s)."):format(fault or "it hung up"), nil, again)
  end)
end

--- In order, so that a command sees the write that came before it. What a departing daemon turns away waits for the next.
local function drain()
  while M.status == "up" and not awaiting_answer and connection ~= departing and queue[1] do
    local request, sent_on = table.remove(queue, 1), connection
    awaiting_answer = not request.slow
    send(request, function(fault, result, again)
      awaiting_answer = awaiting_answer and request.slow == true
      if again then
        departing = sent_on
        table.insert(queue, 1, again)
      end
      drain()
      if not again then
        request.callback(fault, result)
      end
    end)
  end
end

local connect

local function retry_later()
  M.status = "down"
  retry:start(retry_after, 0, vim.schedule_wrap(connect))
  retry_after = math.min(retry_after * 2, LONGEST_RETRY)
end

---@param reason string
local function give_up(reason)
  local text = ("Not connected: %s. See :checkhealth tactful"):format((reason:gsub("%.$", "")))
  if not M.fault and not is_wanted then
    ui.mention(text, vim.log.levels.WARN)
  end
  local waiting = queue
  M.fault, is_wanted, queue = reason, false, {}
  retry_later()
  for _, request in ipairs(waiting) do
    request.callback(text)
  end
end

---@param on_failure fun(fault?: string)
local function open_stream(on_failure)
  local refusal = daemon.foreign_folder()
  if refusal or not vim.uv.fs_stat(daemon.socket) then
    return on_failure(refusal)
  end
  http.post(daemon.socket, "/v1/faces", listener.opening(), TIMEOUT, function(message)
    refusal = message.error
    if refusal then
      return
    elseif message.type == "view" and M.status ~= "up" then
      M.status, M.fault, is_wanted, retry_after = "up", nil, false, FIRST_RETRY
      connection = connection + 1
      listener.connected()
      drain()
    end
    listener.message(message)
  end, function(fault)
    if M.status ~= "up" then
      return on_failure(refusal or (fault and not fault:find("^E%u+") and fault or nil))
    end
    launch_at = 0
    retry_later()
    listener.disconnected()
  end)
end

function connect()
  if M.status ~= "down" then
    return
  end
  M.status = "connecting"
  open_stream(function(refusal)
    if refusal then
      return give_up(refusal)
    elseif not is_wanted and daemon.is_stopped() then
      launch_at = 0
      return give_up("the daemon was stopped, and any :Tactful command starts it")
    elseif not is_wanted and vim.uv.now() < launch_at then
      return give_up(M.fault or "the daemon is not running")
    end
    launch_at = vim.uv.now() + RELAUNCH_AFTER
    daemon.start(function(fault)
      open_stream(function(later)
        give_up(later or fault or "the daemon is not running")
      end)
    end)
  end)
end

---@param given tactful.Listener
function M.open(given)
  listener = given
  connect()
end

--- Queues what the editor has to report. While the daemon is missing, it fails.
---@param request tactful.Request
function M.queue(request)
  table.insert(queue, request)
  drain()
end

--- Queues what the person asked for, and starts the daemon if need be.
---@param request tactful.Request
function M.demand(request)
  is_wanted = M.status ~= "up"
  M.queue(request)
  connect()
end

--- Sends at once, past the queue, to one of this editor's own routes.
---@param route string
---@param body table
---@param callback? fun(fault?: string, result?: any)
function M.tell(route, body, callback)
  callback = callback or function() end
  send({ path = M.route(route), body = constant(body), slow = true, callback = callback }, callback)
end

---@param name string
---@return string
function M.route(name)
  return ("/v1/faces/%s/%s"):format(M.id, name)
end

---@return boolean
function M.is_idle()
  return not awaiting_answer and not queue[1]
end

return M
