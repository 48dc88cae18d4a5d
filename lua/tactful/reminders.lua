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

---@param id? string
---@param words string[] The time, and then the text.
---@param callback? fun(reminder: table)
function M.set(id, words, callback)
  local sign, hours, minutes = tostring(os.date("%z")):match("([+-])(%d%d)(%d%d)")
  local input = { id = id, words = words, utcOffset = (sign == "-" and -1 or 1) * (hours * 60 + minutes) }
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
