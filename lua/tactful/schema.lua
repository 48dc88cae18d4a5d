-- Checks what users pass in. A check throws a message that names the option at fault.
local M = {}

-- As in src/core/duration.ts. One duration that the daemon refuses would cost the editor all its options.
local DURATION = [[\v\c^(\d{1,9}(\.\d{1,9})? ?(ms|[smhdw]|(sec|second|min|minute|hr|hour|day|week)s?) ?){1,6}$]]
local TEN_YEARS = 3650 * 24 * 60 * 60

---@alias tactful.Check fun(value: any, path: string)

---@param path string
---@param message string
function M.refuse(path, message)
  error(("tactful: %s: %s"):format(path, message), 0)
end

---@param expected string
---@param accepts fun(value: any): boolean?
---@return tactful.Check
function M.check(expected, accepts)
  return function(value, path)
    if not accepts(value) then
      local given = type(value) == "table" and "a table" or type(value) == "function" and "a function"
      M.refuse(path, ("expected %s, got %s"):format(expected, given or vim.inspect(value)))
    end
  end
end

M.boolean = M.check("true or false", function(value)
  return type(value) == "boolean"
end)

M.text = M.check("some text", function(value)
  return type(value) == "string" and value:find("%S") ~= nil
end)

M.callback = M.check("a function", vim.is_callable)

M.count = M.check("a whole number from 1", function(value)
  return type(value) == "number" and value >= 1 and value % 1 == 0
end)

local function is_seconds(value)
  return type(value) == "number" and value >= 0 and value <= TEN_YEARS
end

M.seconds = M.check("a number of seconds", is_seconds)

M.duration = M.check('a number of seconds, or a duration such as "30m"', function(value)
  return is_seconds(value) or type(value) == "string" and vim.regex(DURATION):match_str(value) ~= nil
end)

---@param words string[]
---@return tactful.Check
function M.one_of(words)
  return M.check("one of " .. table.concat(words, ", "), function(value)
    return vim.list_contains(words, value)
  end)
end

M.priority = M.one_of({ "none", "low", "normal", "high", "critical" })

local is_list = M.check("a list", vim.islist)

M.table = M.check("a table", function(value)
  return type(value) == "table"
end)

---@param each tactful.Check
---@return tactful.Check
function M.list(each)
  return function(value, path)
    is_list(value, path)
    for index, item in ipairs(value) do
      each(item, ("%s[%d]"):format(path, index))
    end
  end
end

---@param fields table<string, tactful.Check>
---@param required? string[]
---@return tactful.Check
function M.fields(fields, required)
  return function(value, path)
    M.table(value, path)
    for key, item in pairs(value) do
      if not fields[key] then
        local known = vim.tbl_keys(fields)
        table.sort(known)
        M.refuse(path, ("unknown key %s. It takes %s"):format(vim.inspect(key), table.concat(known, ", ")))
      end
      fields[key](item, path .. "." .. key)
    end
    for _, key in ipairs(required or {}) do
      fields[key](value[key], path .. "." .. key)
    end
  end
end

M.choices = M.list(M.fields({ label = M.text, run = M.callback, harmless = M.boolean }, { "label" }))

--- A duration as the daemon reads it.
---@param duration? tactful.Duration
---@return string?
function M.spell(duration)
  if type(duration) == "number" then
    return ("%.3fs"):format(duration)
  end
  return duration --[[@as string?]]
end

return M
