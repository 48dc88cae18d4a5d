-- Helpers for the `action` of a Lua rule.
local schema = require("tactful.schema")
local ui = require("tactful.ui")

local M = {}

---@class tactful.Choice
---@field label string
---@field run? fun()
---@field harmless? boolean It only looks, so it may come first in the menu, and the entry stays.

--- Puts a question in the inbox, and in a menu if the rule's priority allows. Snooze and dismiss are added.
---@param rule tactful.Rule The action's third argument.
---@param message string
---@param choices? tactful.Choice[]
function M.prompt(rule, message, choices)
  schema.table(rule, "actions.prompt: rule")
  schema.text(rule.name, "actions.prompt: rule.name")
  schema.text(message, "actions.prompt: message")
  schema.choices(choices or {}, "actions.prompt: choices")
  require("tactful.runner").prompt(rule --[[@as tactful.Firing]], message, choices or {})
end

---@param message string
---@param level? integer One of `vim.log.levels`.
function M.notify(message, level)
  ui.mention(message, level)
end

--- Runs a program in the background, never through a shell.
---@param cwd string
---@param argv string[]
---@param on_done? fun(result: vim.SystemCompleted) Called on the main loop.
function M.run_cmd(cwd, argv, on_done)
  schema.table(argv, "actions.run_cmd(cwd, argv): argv")
  require("tactful.process").run(argv, { cwd = cwd }, on_done or function() end)
end

--- Opens the person's git plugin, or else `git status` in a terminal split.
function M.open_git_status()
  local steps = require("tactful.steps")
  if not steps.open_git_plugin() then
    steps.run({ argv = { "git", "status" }, cwd = require("tactful.session").here() }, "git status", function() end)
  end
end

return M
