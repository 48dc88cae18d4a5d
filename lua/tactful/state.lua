-- The latest view that the daemon sent. Reading it costs no I/O.
local M = {}

---@class tactful.Action
---@field id string
---@field label string
---@field harmless? boolean
---@field asks? string
---@field afar? "always"|"if-whole"

--- Times are milliseconds since the epoch.
---@class tactful.Entry
---@field id string
---@field rule string
---@field label string
---@field key string
---@field project? string
---@field priority tactful.Priority
---@field text string
---@field actions tactful.Action[]
---@field snoozedUntil? number

---@class tactful.RuleRow
---@field name string
---@field group? string
---@field when string
---@field state "on"|"off"|"snoozed"|"broken"
---@field error? string
---@field lastFiredAt? number
---@field snoozedUntil? number

---@class tactful.Todo
---@field id string
---@field text string
---@field status "pending"|"in_progress"|"completed"|"cancelled"
---@field mark string The status as a box.
---@field depth integer
---@field section? string
---@field list string
---@field title string
---@field project string

---@class tactful.Agent
---@field name string
---@field state string
---@field needsYou boolean
---@field branch? string
---@field progress? string
---@field task? string
---@field news? string What it waits for, or how it stopped.

---@class tactful.View
---@field plugin? string
---@field enabled? boolean
---@field focused? boolean
---@field focusUntil? number
---@field front? boolean
---@field offered? boolean
---@field inbox tactful.Entry[]
---@field agents? tactful.Agent[]
---@field todos tactful.Todo[]
---@field reminders { id: string, text: string, due: number, every?: number }[]
---@field ruleNames string[]
---@field autocmds string[]
---@field panel? { project?: string, rules: tactful.RuleRow[] }

---@return tactful.View
local function blank()
  return { inbox = {}, todos = {}, reminders = {}, ruleNames = {}, autocmds = {} }
end

M.view = blank()

--- The entries that are not snoozed.
M.count = 0

--- Without a view, the daemon is gone.
---@param view? tactful.View
function M.set(view)
  local before = M.view
  M.view = view or blank()
  M.count = #vim.tbl_filter(function(entry)
    return not entry.snoozedUntil
  end, M.view.inbox)
  if not before.focused == not M.view.focused and vim.deep_equal(before.inbox, M.view.inbox) then
    return
  end
  vim.cmd.redrawstatus({ bang = true })
  local on_update = require("tactful.config").options.on_update
  if on_update then
    require("tactful.ui").guarded("on_update", on_update)
  end
end

--- Shows a change before the daemon has confirmed it.
---@param change table
function M.assume(change)
  M.set(vim.tbl_extend("force", M.view, change))
end

return M
