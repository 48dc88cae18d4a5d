-- The rules that are written in Lua. The daemon decides when they run; `runner` runs them.
local schema = require("tactful.schema")

local M = {}

---@class tactful.Context
---@field cwd string
---@field root string The project's root, or `cwd` outside a project.
---@field is_project boolean
---@field bufnr integer The event's buffer, or else the current one.
---@field bufname string
---@field filetype string
---@field now integer Seconds since the epoch.
---@field event? { name: string, match?: string }

---@class tactful.Rule
---@field name string
---@field desc? string
---@field trigger? "timer"|"event"|"manual"
---@field events? string[] Autocmds, for the trigger "event".
---@field check_interval? tactful.Duration
---@field cooldown? tactful.Duration
---@field timeout? number Seconds that `condition` has to call `done`.
---@field priority? tactful.Priority
---@field enabled? boolean
---@field if? table<string, any> As in a rule file. It is judged before `condition` is called.
---@field unless? table<string, any>
---@field after? integer
---@field once? boolean
---@field condition fun(ctx: tactful.Context, done: fun(fires: any, payload?: any))
---@field action fun(ctx: tactful.Context, payload: any, rule: tactful.Rule)

local DEFAULT_TIMEOUT = 10
local DEFAULT_COOLDOWN = 30 * 60

---@type table<string, tactful.Rule>
M.by_name = {}

-- The daemon compiles them, and says what is wrong with their keys.
local conditions = schema.check('a table such as { path = "*.lua" }', function(value)
  return type(value) == "table" and type(next(value)) == "string" and pcall(vim.json.encode, value)
end)

local check_fields = schema.fields({
  name = schema.check("a name of up to 80 characters", function(name)
    return type(name) == "string" and name:find("%S") and not name:find("%c") and vim.fn.strchars(name) <= 80
  end),
  desc = schema.check("a string", function(value)
    return type(value) == "string"
  end),
  trigger = schema.one_of({ "timer", "event", "manual" }),
  events = schema.list(schema.check('an autocmd event such as "BufWritePost", and no Cmd-event', function(name)
    return type(name) == "string" and name:find("^%a+$") and vim.fn.exists("##" .. name) == 1 and not name:find("Cmd$")
  end)),
  check_interval = schema.duration,
  cooldown = schema.duration,
  timeout = schema.check("seconds, up to 600", function(value)
    return type(value) == "number" and value > 0 and value <= 600
  end),
  priority = schema.priority,
  enabled = schema.boolean,
  ["if"] = conditions,
  unless = conditions,
  after = schema.check("a count, such as 3", function(value)
    return type(value) == "number" and value >= 1 and value % 1 == 0
  end),
  once = schema.boolean,
  condition = schema.callback,
  action = schema.callback,
}, { "name", "condition", "action" })

---@type tactful.Check
function M.check(rule, path)
  check_fields(rule, path)
  if rule.trigger == "event" and #(rule.events or {}) == 0 then
    schema.refuse(path, 'the trigger "event" needs events, such as { "BufWritePost" }')
  end
end

--- It replaces an earlier rule of its name.
---@param spec tactful.Rule
---@return tactful.Rule
function M.add(spec)
  local trigger = (spec.events or {})[1] and "event" or "timer"
  local defaults = { trigger = trigger, priority = "normal", timeout = DEFAULT_TIMEOUT }
  M.by_name[spec.name] = vim.tbl_extend("force", defaults, spec)
  return M.by_name[spec.name]
end

---@return string[]
function M.autocmds()
  local names = {}
  for _, rule in pairs(M.by_name) do
    vim.list_extend(names, rule.trigger == "event" and rule.events or {})
  end
  return names
end

--- Every rule without its functions, with the fields of a rule file.
---@param default_cooldown? tactful.Duration
---@return table[]
function M.describe(default_cooldown)
  local described = {}
  for name, rule in vim.spairs(M.by_name) do
    local fields = {
      name = name,
      label = vim.fn.strcharpart(name, 0, 60),
      description = rule.desc and vim.fn.strcharpart(rule.desc, 0, 300),
      priority = rule.priority,
      enabled = rule.enabled,
      ["if"] = rule["if"],
      unless = rule.unless,
      after = rule.after,
      once = rule.once,
      cooldown = schema.spell(rule.cooldown or default_cooldown or DEFAULT_COOLDOWN),
    }
    if rule.trigger == "timer" then
      fields.every = schema.spell(rule.check_interval or 0)
    elseif rule.trigger == "event" then
      fields.check_interval = schema.spell(rule.check_interval)
      fields.on = vim.tbl_map(function(event)
        return "editor." .. event
      end, rule.events)
    else
      fields.manual = true
    end
    table.insert(described, { fields = fields, timeout = rule.timeout * 1000 })
  end
  return described
end

return M
