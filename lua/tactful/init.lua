-- The public API. Nothing in it waits for the daemon: answers and errors arrive through `vim.notify`.
local M = {}

local is_set_up = false

--- `require("tactful").reminders` is loaded on first use.
setmetatable(M, {
  __index = function(_, key)
    return key == "reminders" and require("tactful.reminders") or nil
  end,
})

local function announce_rules()
  local watch = require("tactful.watch")
  watch.listen(vim.list_extend(require("tactful.rules").autocmds(), require("tactful.state").view.autocmds))
  watch.changed("profile")
end

--- Throws if an option is wrong. A second call replaces the options of the first.
---@param opts? tactful.Options
function M.setup(opts)
  if vim.fn.has("nvim-0.10") == 0 then
    error("tactful: it needs Neovim 0.10 or later", 0)
  end
  local config, rules = require("tactful.config"), require("tactful.rules")
  local earlier = config.options.custom_rules or {}
  config.set(opts or {})
  for _, rule in ipairs(earlier) do
    rules.by_name[rule.name] = nil
  end
  for _, rule in ipairs(config.options.custom_rules or {}) do
    rules.add(rule)
  end
  if not is_set_up then
    is_set_up = true
    require("tactful.watch").start()
    if vim.fn.exists(":Tactful") ~= 2 then
      vim.cmd.runtime("plugin/tactful.lua")
    end
  end
  announce_rules()
end

--- A command works without `setup()`, with the defaults.
function M.ensure_setup()
  if not is_set_up then
    M.setup()
  end
end

--- Adds a rule, or replaces the one of its name.
---@param spec tactful.Rule
---@return tactful.Rule
function M.register(spec)
  local rules = require("tactful.rules")
  rules.check(spec, "register")
  local rule = rules.add(spec)
  M.ensure_setup()
  announce_rules()
  return rule
end

--- "", "3", "FOCUS" or "FOCUS 3". It does no I/O.
---@return string
function M.statusline()
  local state = require("tactful.state")
  local count = state.count > 0 and tostring(state.count) or ""
  return state.view.focused and vim.trim("FOCUS " .. count) or count
end

---@return boolean
function M.is_focused()
  return require("tactful.state").view.focused == true
end

--- Lets only critical nudges interrupt, for a while or until `unfocus()`.
---@param duration? tactful.Duration
function M.focus(duration)
  require("tactful.controls").focus(require("tactful.schema").spell(duration))
end

function M.unfocus()
  require("tactful.controls").unfocus()
end

---@param when string Such as "30m", "at 3pm" or "every 2h".
---@param message string
---@return string id
function M.remind(when, message)
  local schema = require("tactful.schema")
  schema.text(when, "remind: when")
  schema.text(message, "remind: message")
  local id = M.reminders.new_id()
  M.reminders.set(id, { when .. ":", message }, require("tactful.reports").reminder_set)
  return id
end

---@param id string|integer
function M.unremind(id)
  require("tactful.reminders").remove(id, function(reminder)
    require("tactful.ui").say("Cancelled: " .. reminder.text)
  end)
end

--- Runs one rule now, or all but the manual ones, whatever their cooldowns.
---@param rule? string
function M.check(rule)
  require("tactful.controls").check(rule)
end

function M.check_all()
  M.check()
end

--- Turns Tactful on or, given `false`, off.
---@param on? boolean
function M.enable(on)
  require("tactful.controls").switch(nil, on ~= false)
end

function M.toggle()
  require("tactful.controls").switch(nil, nil)
end

---@param rule string
---@param duration? tactful.Duration The default is 30 minutes.
function M.snooze(rule, duration)
  require("tactful.controls").snooze(rule, require("tactful.schema").spell(duration))
end

--- Clears the snoozes, cooldowns and dismissals of one rule, or of all.
---@param rule? string
function M.reset(rule)
  require("tactful.controls").reset(rule)
end

function M.mark_tested()
  require("tactful.controls").tested()
end

function M.panel()
  require("tactful.panel").open()
end

return M
