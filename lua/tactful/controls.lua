-- What `:Tactful`, the Lua API and the panel ask of the daemon. `cwd` gives the project; the default is the buffer's.
local config = require("tactful.config")
local session = require("tactful.session")
local state = require("tactful.state")
local ui = require("tactful.ui")
local watch = require("tactful.watch")

local M = {}

---@param rule? string
---@param cwd? string
---@param before_running? fun() As for `menu.open`.
function M.check(rule, cwd, before_running)
  local last_key_at = watch.last_key_at
  session.ask("check", { rule = rule, cwd = cwd or session.here() }, function(report)
    local has_moved_on = watch.last_key_at ~= last_key_at
    if report.entry and not has_moved_on then
      return require("tactful.menu").open(report.entry, before_running)
    end
    local lines = {}
    for _, finding in ipairs(report.findings) do
      table.insert(lines, ("%s: %s"):format(finding.rule, finding.text))
    end
    for _, failure in ipairs(report.errors) do
      table.insert(lines, ("%s could not be checked: %s"):format(failure.rule, failure.error))
    end
    local text = #lines > 0 and table.concat(lines, "\n") or "Nothing needs attention."
    local tell = has_moved_on and ui.mention or ui.say
    tell(text, #report.errors > 0 and vim.log.levels.WARN or nil)
  end)
end

--- Without a rule it is the main switch, and without `enabled` it toggles.
---@param rule? string
---@param enabled? boolean
---@param cwd? string
function M.switch(rule, enabled, cwd)
  if not rule and enabled ~= false and config.options.enabled == false then
    config.options.enabled, enabled = true, true
    watch.changed("profile")
  end
  session.call("switch", { rule = rule, enabled = enabled }, function(result)
    local caveat = rule and not result.tactfulEnabled and " Tactful as a whole is off." or ""
    ui.say(("%s is %s.%s"):format(rule or "Tactful", result.enabled and "on" or "off", caveat))
  end, { cwd = cwd })
end

---@param rule string
---@param duration? string A bare number is minutes.
---@param cwd? string
function M.snooze(rule, duration, cwd)
  session.call("snooze", { rule = rule, duration = duration }, function(result)
    ui.say(("%s is snoozed, and is back %s."):format(rule, ui.relative(result["until"])))
  end, { cwd = cwd })
end

---@param rule? string
function M.reset(rule)
  session.call("reset", { rule = rule }, function()
    ui.say((rule or "Every rule") .. " may speak again.")
  end)
end

function M.tested()
  session.call("tests.passed", {}, function()
    ui.say("Marked as tested.")
  end)
end

--- `is_focused()` has the new value at once, and the old one again if the daemon refuses.
---@param focused boolean
---@param input table
---@param callback fun(result: any)
local function set_focus(focused, input, callback)
  local before = state.view.focused == true
  state.assume({ focused = focused })
  session.call(focused and "focus" or "unfocus", input, callback, {
    failed = function()
      state.assume({ focused = before })
    end,
  })
end

---@param duration? string
function M.focus(duration)
  set_focus(true, { duration = duration }, function(result)
    local ends = result["until"] and "ends " .. ui.relative(result["until"]) or "lasts until :Tactful unfocus"
    ui.say(("Focus mode is on, and %s."):format(ends))
  end)
end

function M.unfocus()
  set_focus(false, {}, function(digest)
    ui.say(digest and digest.text or "Focus mode was not on.")
  end)
end

---@param verb "start"|"done"|"cancel"|"reopen"|"rm"
---@param ids string[]
---@param cwd? string
function M.change_todos(verb, ids, cwd)
  session.call("todo." .. verb, { ids = ids }, function(items)
    local lines = vim.tbl_map(require("tactful.reports").todo_line, items)
    ui.say((verb == "rm" and "Removed: " or "") .. table.concat(lines, "\n"))
  end, { cwd = cwd })
end

return M
