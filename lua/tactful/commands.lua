-- `:Tactful` and its completion.
local controls = require("tactful.controls")
local reports = require("tactful.reports")
local session = require("tactful.session")
local state = require("tactful.state")
local tactful = require("tactful")
local ui = require("tactful.ui")

local M = {}

---@class tactful.Command
---@field run fun(...: string)
---@field usage? string
---@field least? integer Arguments that it needs.
---@field most? number
---@field complete? fun(args: string[]): string[]? Given the arguments before the cursor's.

local TODO_VERBS = { "add", "cancel", "done", "list", "reopen", "rm", "start" }

---@param items { id: string }[]
---@return string[]
local function ids(items)
  return vim.tbl_map(function(item)
    return item.id
  end, items)
end

---@param args string[]
---@return string[]?
local function rule_names(args)
  return #args == 0 and vim.list_extend(vim.tbl_keys(require("tactful.rules").by_name), state.view.ruleNames) or nil
end

---@param run fun(rule?: string)
---@return tactful.Command
local function for_rule(run)
  return { run = run, usage = "[rule]", most = 1, complete = rule_names }
end

---@param enabled? boolean
---@return tactful.Command
local function switch(enabled)
  return for_rule(function(rule)
    controls.switch(rule, enabled)
  end)
end

---@param verb? string
---@param ... string
local function todo(verb, ...)
  if not verb or verb == "list" then
    reports.todos()
  elseif not vim.list_contains(TODO_VERBS, verb) or not ... then
    ui.say("Usage: :Tactful todo [list | add {text} | done|start|cancel|reopen|rm {id}…]", vim.log.levels.ERROR)
  elseif verb == "add" then
    session.call("todo.add", { text = table.concat({ ... }, " ") }, function(item)
      ui.say(reports.todo_line(item))
    end)
  else
    controls.change_todos(verb --[[@as "done"]], { ... })
  end
end

---@type table<string, tactful.Command>
local COMMANDS = {
  check = for_rule(controls.check),
  list = { run = reports.rules },
  status = { run = reports.status },
  enable = switch(true),
  disable = switch(false),
  toggle = switch(nil),
  snooze = { run = controls.snooze, usage = "{rule} [minutes]", least = 1, most = 2, complete = rule_names },
  reset = for_rule(controls.reset),
  tested = { run = controls.tested },
  remind = {
    run = function(...)
      require("tactful.reminders").set(nil, { ... }, reports.reminder_set)
    end,
    usage = "{when} {text}",
    least = 2,
    most = math.huge,
  },
  reminders = { run = reports.reminders },
  unremind = {
    run = tactful.unremind,
    usage = "{id}",
    least = 1,
    most = 1,
    complete = function(args)
      return #args == 0 and ids(state.view.reminders) or nil
    end,
  },
  panel = { run = tactful.panel },
  focus = { run = controls.focus, usage = "[duration]", most = 1 },
  unfocus = { run = controls.unfocus },
  why = for_rule(reports.why),
  todo = {
    run = todo,
    most = math.huge,
    complete = function(args)
      return #args == 0 and TODO_VERBS or args[1] ~= "add" and args[1] ~= "list" and ids(state.view.todos) or nil
    end,
  },
}

---@param words string[]
---@return string[]
local function sorted(words)
  return vim.fn.uniq(vim.fn.sort(words)) --[[@as string[] ]]
end

--- Without a command it opens the panel.
---@param args string[]
function M.run(args)
  tactful.ensure_setup()
  local name = table.remove(args, 1) or "panel"
  local command = COMMANDS[name]
  if not command then
    local known = table.concat(sorted(vim.tbl_keys(COMMANDS)), ", ")
    ui.say(('Unknown command "%s". There are: %s.'):format(name, known), vim.log.levels.ERROR)
  elseif #args < (command.least or 0) or #args > (command.most or 0) then
    ui.say(vim.trim(("Usage: :Tactful %s %s"):format(name, command.usage or "")), vim.log.levels.ERROR)
  else
    command.run(unpack(args))
  end
end

---@param lead string The word being typed.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local before = line:sub(1, #line - #lead):match("Ta%a*%s(.*)") or ""
  local args = vim.split(before, "%s+", { trimempty = true })
  local name = table.remove(args, 1)
  local complete = (COMMANDS[name] or {}).complete
  local words = not name and vim.tbl_keys(COMMANDS) or complete and complete(args) or {}
  local escaped = vim.tbl_map(function(word)
    return vim.fn.escape(word, " ")
  end, sorted(words))
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, escaped)
end

return M
