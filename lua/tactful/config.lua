local schema = require("tactful.schema")

local M = {}

--- Seconds, or a string such as "1h30m".
---@alias tactful.Duration number|string

---@alias tactful.Priority "none"|"low"|"normal"|"high"|"critical"

---@class tactful.RuleOverrides
---@field enabled? boolean
---@field priority? tactful.Priority
---@field cooldown? tactful.Duration
---@field check_interval? tactful.Duration

--- What is left out comes from `config.toml`. See `:help tactful-options`.
---@class tactful.Options
---@field enabled? boolean
---@field tick_interval? tactful.Duration
---@field default_cooldown? tactful.Duration
---@field interrupt_priority? tactful.Priority
---@field interrupt_after? number Seconds without a key before a menu may open.
---@field require_project? boolean
---@field root_markers? string[]
---@field rules? table<string, boolean|tactful.RuleOverrides>
---@field custom_rules? tactful.Rule[]
---@field git? { commit_after?: tactful.Duration, push_after?: tactful.Duration, fetch_interval?: tactful.Duration, auto_fetch?: boolean }
---@field tests? { command?: string|string[], remind_after_writes?: integer, filetypes?: string[] }
---@field todos? { threshold?: integer, patterns?: string[] }
---@field notify? { title?: string, level?: integer }
---@field on_update? fun()
---@field cmd? string[] The `tactful` command, for starting the daemon.
---@field state? { persist?: boolean, path?: string } No effect: the daemon keeps the state.
---@field reminders? { scan_interval?: number } No effect: reminders ring on time.

---@type tactful.Options
M.options = {}

local words = schema.list(schema.text)
local duration = schema.duration
local overrides = schema.fields({
  enabled = schema.boolean,
  priority = schema.priority,
  cooldown = duration,
  check_interval = duration,
})

local check = schema.fields({
  enabled = schema.boolean,
  tick_interval = duration,
  default_cooldown = duration,
  interrupt_priority = schema.priority,
  interrupt_after = schema.seconds,
  require_project = schema.boolean,
  root_markers = words,
  rules = function(rules, path)
    schema.table(rules, path)
    for name, value in pairs(rules) do
      schema.text(name, path .. " (a key)");
      (type(value) == "table" and overrides or schema.boolean)(value, path .. "." .. name)
    end
  end,
  custom_rules = schema.list(require("tactful.rules").check),
  git = schema.fields({
    commit_after = duration,
    push_after = duration,
    fetch_interval = duration,
    auto_fetch = schema.boolean,
  }),
  tests = schema.fields({
    command = function(command, path)
      (type(command) == "table" and words or schema.text)(command, path)
    end,
    remind_after_writes = schema.count,
    filetypes = words,
  }),
  todos = schema.fields({ threshold = schema.count, patterns = words }),
  notify = schema.fields({ title = schema.text, level = schema.one_of(vim.tbl_values(vim.log.levels)) }),
  on_update = schema.callback,
  cmd = words,
  state = schema.fields({ persist = schema.boolean, path = schema.text }),
  reminders = schema.fields({ scan_interval = duration }),
})

---@param options tactful.Options
function M.set(options)
  check(options, "opts")
  M.options = vim.tbl_extend("force", {}, options)
end

--- JSON would turn an empty table into a list.
---@param values table
---@return table?
local function section(values)
  return next(values) and values or nil
end

--- The options that the daemon lays over this editor's projects, in the shape of `config.toml`.
---@return table?
function M.overlay()
  local options, spell = M.options, schema.spell
  local git, tests, todos = options.git or {}, options.tests or {}, options.todos or {}
  local rules = vim.tbl_map(function(rule)
    if type(rule) == "boolean" then
      return { enabled = rule }
    end
    local times = { cooldown = spell(rule.cooldown), check_interval = spell(rule.check_interval) }
    return section(vim.tbl_extend("force", rule, times))
  end, options.rules or {})
  return section({
    tick_interval = spell(options.tick_interval),
    interrupt_priority = options.interrupt_priority,
    rules = section(rules),
    git = section({
      commit_after = spell(git.commit_after),
      push_after = spell(git.push_after),
      fetch_interval = spell(git.fetch_interval),
      auto_fetch = git.auto_fetch,
    }),
    tests = section({ command = tests.command, remind_after_writes = tests.remind_after_writes }),
    todos = section(todos),
  })
end

return M
