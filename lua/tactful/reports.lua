-- The commands that only read.
local session = require("tactful.session")
local ui = require("tactful.ui")

local M = {}

local LINES_FOR_ONE_RULE = 5
local LONGEST_TRIGGER = 36

--- Aligns all but the last cell of each row.
---@param rows string[][]
---@param if_empty string
local function say_table(rows, if_empty)
  local widths = {}
  for _, row in ipairs(rows) do
    for column = 1, #row - 1 do
      widths[column] = math.max(widths[column] or 0, vim.api.nvim_strwidth(row[column]))
    end
  end
  local lines = vim.tbl_map(function(row)
    for column = 1, #row - 1 do
      row[column] = row[column] .. (" "):rep(widths[column] - vim.api.nvim_strwidth(row[column]))
    end
    return ui.line(table.concat(row, "  "))
  end, rows)
  ui.say(#lines > 0 and table.concat(lines, "\n") or if_empty)
end

function M.rules()
  session.call("list", {}, function(rules)
    local rows, group, folded = {}, nil, 0
    for _, rule in ipairs(rules) do
      if rule.folded then
        folded = folded + 1
      else
        local heading = rule.group ~= group and rule.group or ""
        local trigger = rule.error or ui.clip(rule.when, LONGEST_TRIGGER)
        table.insert(rows, { heading, rule.name, rule.state, rule.priority, trigger })
        group = rule.group
      end
    end
    if folded > 0 then
      table.insert(rows, { "", ("and %d more"):format(folded), "", "", "see `tactful list --all`" })
    end
    say_table(rows, "There are no rules.")
  end)
end

function M.status()
  session.call("status", {}, function(status)
    local is_on = status.enabled and require("tactful.config").options.enabled ~= false
    local parts = {
      "Tactful is " .. (is_on and "on" or "off"),
      ("%d of %d rules enabled"):format(status.rulesEnabled, status.rules),
      ("%d pending"):format(#require("tactful.state").view.inbox),
    }
    if status.rulesBroken > 0 then
      table.insert(parts, status.rulesBroken .. " broken")
    end
    if status.focused then
      table.insert(parts, "focus mode")
    end
    ui.say(table.concat(parts, " · "))
  end)
end

---@param rule? string
---@param cwd? string
function M.why(rule, cwd)
  session.call("why", { rule = rule }, function(decisions)
    local rows = {}
    for index, decision in ipairs(decisions) do
      if rule and index <= LINES_FOR_ONE_RULE then
        table.insert(rows, { ui.relative(decision.at), decision.outcome, decision.reason })
      elseif not rule and decision.next then
        table.insert(rows, { decision.rule, ui.relative(decision.at), decision.outcome, decision.reason })
      end
    end
    if rule and decisions[1] then
      table.insert(rows, { ("%s may next speak %s."):format(rule, decisions[1].next) })
    end
    say_table(rows, "No rule has run here yet.")
  end, { cwd = cwd })
end

--- Such as "in 2h (Fri 15:00), then every 2h". A weekday names a day only within the week.
---@param reminder { due: number, repeats?: string }
---@return string
local function due_of(reminder)
  local seconds = math.floor(reminder.due / 1000)
  local clock = os.date(seconds - os.time() > 6 * 24 * 3600 and "%a %d %b %Y %H:%M" or "%a %H:%M", seconds)
  return ("%s (%s)%s"):format(
    ui.relative(reminder.due),
    clock,
    reminder.repeats and ", then " .. reminder.repeats or ""
  )
end

---@param reminder { id: string, text: string, due: number, repeats?: string, guess?: string, held?: string }
function M.reminder_set(reminder)
  local lines = { ("Reminder %s is due %s: %s"):format(reminder.id, due_of(reminder), reminder.text) }
  lines[#lines + 1] = reminder.guess
  lines[#lines + 1] = reminder.held
  ui.say(table.concat(lines, "\n"))
end

function M.reminders()
  session.call("reminders.list", {}, function(reminders)
    say_table(
      vim.tbl_map(function(reminder)
        return { reminder.id, due_of(reminder), reminder.text }
      end, reminders),
      "There are no reminders."
    )
  end)
end

---@param item tactful.Todo
---@return string
function M.todo_line(item)
  return ("%s%s %s %s"):format(("  "):rep(item.depth), item.mark, item.id, ui.line(item.text))
end

--- The heading above an item: its section where that begins, after the list's title where a later list does.
---@param items tactful.Todo[]
---@param index integer
---@return string?
function M.todo_heading(items, index)
  local item, previous = items[index], items[index - 1]
  local follows = previous and previous.project == item.project
  if follows and previous.list ~= item.list then
    return ui.line(item.title .. (item.section and " › " .. item.section or ""))
  elseif item.section and not (follows and previous.section == item.section) then
    return ui.line(item.section)
  end
end

function M.todos()
  session.call("todo.list", {}, function(items)
    local lines = {}
    for index, item in ipairs(items) do
      vim.list_extend(lines, { M.todo_heading(items, index) })
      table.insert(lines, M.todo_line(item))
    end
    ui.say(#lines > 0 and table.concat(lines, "\n") or "There are no todos. Add one with :Tactful todo add {text}")
  end)
end

return M
