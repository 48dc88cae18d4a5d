-- This editor as the daemon knows it: what it reports, what it is told, and the commands that it calls.
local config = require("tactful.config")
local link = require("tactful.link")
local rules = require("tactful.rules")
local state = require("tactful.state")
local ui = require("tactful.ui")
local watch = require("tactful.watch")

local M = {}

local MOST_FOLDERS = 1000
local LONGEST_FLUSH = 200
local SLOW_COMMANDS = { act = true, ["act.finish"] = true, list = true, why = true }

local is_open, is_queued = false, false
local reported_profile
---@type table<string, string>
local folder_by_path = {}

--- The folder of the panel, while that is open.
---@type string|false
M.panel = false

---@param buffer integer
---@return string?
local function folder_of(buffer)
  local path = watch.path_of(buffer)
  if path and not folder_by_path[path] then
    folder_by_path[path] = vim.fs.dirname(vim.fn.resolve(path))
  end
  return path and folder_by_path[path]
end

---@return string
local function cwd()
  local folder = vim.fn.getcwd()
  return folder ~= "" and folder or "/"
end

--- Where a command applies: at the current file, or else in the working folder.
---@return string
function M.here()
  return vim.bo.buflisted and folder_of(0) or cwd()
end

---@return table
local function profile()
  local seen = {}
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    seen[vim.bo[buffer].buflisted and folder_of(buffer) or cwd()] = true
  end
  local folders = vim.tbl_keys(seen)
  table.sort(folders)
  return {
    cwd = cwd(),
    folders = vim.list_slice(folders, 1, MOST_FOLDERS),
    env = vim.uv.os_environ(),
    markers = config.options.root_markers,
    settings = config.overlay(),
    rules = rules.describe(config.options.default_cooldown),
    requireProject = config.options.require_project,
    dormant = config.options.enabled == false,
  }
end

---@return table
local function presence()
  return { focused = watch.focused, stillFor = watch.now() - watch.last_key_at }
end

---@return table
local function next_update()
  local news = watch.take()
  local update = { presence = news.changed.presence and presence() or nil }
  if config.options.enabled ~= false then
    update.writes, update.events = news.writes, news.events
  end
  local current = news.changed.profile and profile()
  if current and not vim.deep_equal(current, reported_profile) then
    update.profile, reported_profile = current, current
  end
  if news.changed.panel then
    update.panel = M.panel
  end
  is_queued = false
  return next(update) and update or vim.empty_dict()
end

---@type table<string, fun(message: table)>
local on_message = {
  view = function(message)
    state.set(message.view)
    require("tactful.version").check()
    watch.listen(vim.list_extend(rules.autocmds(), message.view.autocmds))
    if M.panel then
      require("tactful.panel").draw()
    end
    if message.view.offered then
      require("tactful.interrupt").wait_for_pause()
    end
  end,
  notify = function(message)
    ui.mention(message.text)
  end,
}

local function open()
  is_open = true
  link.open({
    opening = function()
      reported_profile = profile()
      return { id = link.id, kind = "editor", profile = reported_profile, presence = presence(), panel = M.panel }
    end,
    message = function(message)
      (on_message[message.type] or require("tactful.runner").answer)(message)
    end,
    connected = M.report,
    disconnected = function()
      state.set(nil)
      if M.panel then
        require("tactful.panel").draw()
      end
    end,
  })
end

--- Sends the news, if there is any. While the daemon is missing, it keeps.
function M.report()
  if not is_open then
    open()
  end
  if link.status ~= "down" and not is_queued and watch.has_news() then
    is_queued = true
    local was_sent = false
    link.queue({
      path = link.route("update"),
      body = function()
        was_sent = true
        return next_update()
      end,
      callback = function()
        is_queued = is_queued and was_sent
      end,
    })
  end
end

--- The one wait: as the editor quits or is suspended, so that the write of `:wq` is not lost.
function M.flush()
  if link.status == "up" or watch.has_writes() or not link.is_idle() then
    M.report()
    vim.wait(LONGEST_FLUSH, link.is_idle, 2)
  end
end

---@class tactful.CallOptions
---@field cwd? string Gives the project. The default is `here()`.
---@field failed? fun() Called after the error has been shown.

---@param path string
---@param body table
---@param slow boolean?
---@param callback? fun(result: any)
---@param failed? fun()
local function demand(path, body, slow, callback, failed)
  require("tactful").ensure_setup()
  M.report()
  link.demand({
    path = path,
    slow = slow,
    body = function()
      return body
    end,
    callback = function(fault, result)
      if fault then
        ui.say(fault, vim.log.levels.ERROR)
      end
      local next_step = callback
      if fault then
        next_step = failed
      end
      if next_step then
        next_step(result)
      end
    end,
  })
end

--- Calls one of the daemon's commands for the person, who is shown any error.
---@param name string
---@param input table
---@param callback? fun(result: any)
---@param options? tactful.CallOptions
function M.call(name, input, callback, options)
  options = options or {}
  local body = {
    cwd = options.cwd or M.here(),
    env = vim.uv.os_environ(),
    markers = config.options.root_markers,
    input = next(input) and input or nil,
  }
  demand("/v1/call/" .. name, body, SLOW_COMMANDS[name], callback, options.failed)
end

--- As `call`, for one of this editor's own routes.
---@param route string
---@param body table
---@param callback? fun(result: any)
function M.ask(route, body, callback)
  demand(link.route(route), body, true, callback)
end

return M
