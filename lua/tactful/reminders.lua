-- The daemon keeps reminders. Their custom actions are functions, so they last only as long as this editor.
local schema = require("tactful.schema")

local M = {}

---@class tactful.ReminderSpec
---@field message string
---@field in_seconds? number
---@field at? number Seconds since the epoch.
---@field actions? tactful.Choice[]

local check = schema.fields({
  message = schema.text,
  in_seconds = schema.seconds,
  at = schema.check("seconds since the epoch", function(value)
    return type(value) == "number"
  end),
  actions = schema.choices,
}, { "message" })

---@type table<string, tactful.Choice[]>
local actions_by_id = {}

--- The zone as the C library finds it: in `$TZ`, or else in the link `/etc/localtime`.
---@return string?
local function zone_name()
  local name = (vim.env.TZ or "/etc/localtime"):gsub("^:", "")
  local path = vim.startswith(name, "/") and vim.uv.fs_readlink(name) or name
  return path:match("zoneinfo[^/]*/(.+)") or path
end

---@param id? string
---@param words string[] The time and the text.
---@param callback? fun(reminder: table)
function M.set(id, words, callback)
  local sign, hours, minutes = tostring(os.date("%z")):match("([+-])(%d%d)(%d%d)")
  local input = {
    id = id,
    words = words,
    zone = zone_name(),
    utcOffset = (sign == "-" and -1 or 1) * (hours * 60 + minutes),
    locale = vim.env.LC_ALL or vim.env.LC_TIME or vim.env.LANG,
  }
  require("tactful.session").call("reminders.add", input, callback)
end

--- An id that is made here can be returned without waiting for the daemon.
---@return string
function M.new_id()
  return "r" .. vim.fn.sha256(vim.uv.os_getpid() .. ":" .. vim.uv.hrtime()):sub(1, 8)
end

---@param spec tactful.ReminderSpec
---@return string id
function M.add(spec)
  check(spec, "reminders.add")
  local seconds = spec.at and spec.at - os.time() or spec.in_seconds
  if not seconds then
    schema.refuse("reminders.add", "it needs in_seconds or at")
  end
  local id = M.new_id()
  M.set(id, { "in " .. schema.spell(math.max(1, seconds)), spec.message })
  actions_by_id[id] = spec.actions
  return id
end

--- Those still to come, as the daemon last said. `due` is in seconds since the epoch.
---@return { id: string, message: string, due: integer }[]
function M.list()
  return vim.tbl_map(function(reminder)
    return { id = reminder.id, message = reminder.text, due = math.floor(reminder.due / 1000) }
  end, require("tactful.state").view.reminders)
end

---@param id string|integer
---@param callback? fun(reminder: table)
function M.remove(id, callback)
  actions_by_id[id] = nil
  require("tactful.session").call("reminders.cancel", { id = tostring(id) }, callback)
end

---@param entry tactful.Entry
---@return tactful.Choice[]
function M.actions_of(entry)
  return entry.rule == "reminder" and actions_by_id[entry.key] or {}
end

return M
