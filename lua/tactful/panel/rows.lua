-- Lays a view out as the lines of the panel.
local ui = require("tactful.ui")

local M = {}

---@class tactful.Row
---@field parts { [1]: string, [2]?: string }[] Text and highlight group.
---@field key? string Names its item from one view to the next. Only such rows take keys.
---@field entry? tactful.Entry
---@field todo? tactful.Todo
---@field rule? tactful.RuleRow

local PRIORITY_GROUPS = { critical = "TactfulUrgent", high = "TactfulUrgent", normal = "TactfulNormal" }
local STATE_GROUPS = { on = "TactfulOn", off = "TactfulDim", snoozed = "TactfulNormal", broken = "TactfulUrgent" }
local MOST_TEXT_LINES = 3

---@param text string
---@param width integer
---@return string
local function cell(text, width)
  local clipped = ui.clip(ui.line(text), width)
  return clipped .. (" "):rep(width - vim.api.nvim_strwidth(clipped))
end

---@param text string
---@param width integer
---@return string[]
local function wrap(text, width)
  local lines = {}
  for word in ui.line(text):gmatch("[^ ]+") do
    local longer = lines[#lines] and lines[#lines] .. " " .. word
    if longer and (#lines == MOST_TEXT_LINES or vim.api.nvim_strwidth(longer) <= width) then
      lines[#lines] = longer
    else
      table.insert(lines, word)
    end
    if #lines == MOST_TEXT_LINES and vim.api.nvim_strwidth(lines[#lines]) > width then
      break
    end
  end
  return vim.tbl_map(function(line)
    return ui.clip(line, width)
  end, lines)
end

---@param rows tactful.Row[]
---@param title string
---@param note? string
local function heading(rows, title, note)
  if #rows > 0 then
    table.insert(rows, { parts = {} })
  end
  table.insert(rows, { parts = { { " " .. title, "TactfulHeading" }, { note or "", "TactfulDim" } } })
end

---@param rows tactful.Row[]
---@param view tactful.View
---@param width integer
local function add_inbox(rows, view, width)
  heading(rows, "Pending", #view.inbox > 0 and "  " .. #view.inbox or nil)
  if #view.inbox == 0 then
    table.insert(rows, { parts = { { "   Nothing needs attention.", "TactfulDim" } } })
  end
  for _, entry in ipairs(view.inbox) do
    local function add(parts)
      table.insert(rows, { key = "entry " .. entry.id, entry = entry, parts = parts })
    end
    local notes = { "", entry.priority }
    if entry.project and entry.project ~= view.panel.project then
      table.insert(notes, ui.project_name(entry.project))
    end
    if entry.snoozedUntil then
      table.insert(notes, "snoozed, back " .. ui.relative(entry.snoozedUntil))
    end
    local group = not entry.snoozedUntil and PRIORITY_GROUPS[entry.priority] or "TactfulDim"
    add({
      { "   ● ", group },
      { ui.line(entry.label), "TactfulLabel" },
      { table.concat(notes, " · "), "TactfulDim" },
    })
    for _, line in ipairs(wrap(entry.text, width - 6)) do
      add({ { "     " .. line } })
    end
  end
end

---@param rows tactful.Row[]
---@param agents tactful.Agent[]
---@param width integer
local function add_agents(rows, agents, width)
  if #agents > 0 then
    heading(rows, "Agents")
  end
  for _, agent in ipairs(agents) do
    local group = agent.needsYou and "TactfulNormal" or "TactfulDim"
    local facts = { "" }
    for _, field in ipairs({ "branch", "progress", "task" }) do
      facts[#facts + 1] = agent[field]
    end
    local lead = "   " .. cell(agent.name, 20) .. " "
    local rest = ui.clip(ui.line(table.concat(facts, " · ")), math.max(1, width - 25 - #agent.state))
    table.insert(rows, { parts = { { lead, "TactfulLabel" }, { agent.state, group }, { rest, "TactfulDim" } } })
    if agent.news then
      table.insert(rows, { parts = { { "     " .. ui.clip(ui.line(agent.news), width - 6), group } } })
    end
  end
end

---@param rows tactful.Row[]
---@param view tactful.View
---@param width integer
local function add_todos(rows, view, width)
  local project
  for index, todo in ipairs(view.todos) do
    if todo.project ~= project then
      project = todo.project
      heading(rows, "Todos", project ~= view.panel.project and "  " .. ui.project_name(project) or nil)
    end
    local subheading = require("tactful.reports").todo_heading(view.todos, index)
    if subheading then
      table.insert(rows, { parts = { { "   " .. ui.clip(subheading, width - 4), "TactfulLabel" } } })
    end
    local is_open = todo.status == "pending" or todo.status == "in_progress"
    local lead = ("   %s%s "):format(("  "):rep(todo.depth), todo.mark)
    table.insert(rows, {
      key = ("todo %s %s"):format(todo.id, project),
      todo = todo,
      parts = {
        { lead, todo.status == "in_progress" and "TactfulNormal" or "TactfulDim" },
        { ui.clip(ui.line(todo.text), width - #lead - 1), not is_open and "TactfulDim" or nil },
      },
    })
  end
end

---@param rows tactful.Row[]
---@param rules tactful.RuleRow[]
---@param width integer
local function add_rules(rows, rules, width)
  local name_width = 10
  for _, rule in ipairs(rules) do
    name_width = math.max(name_width, math.min(vim.api.nvim_strwidth(rule.name), 28))
  end
  local when_width = math.max(8, width - name_width - 36)
  local titles = ("  %-16s %-12s %s"):format("state", "last fired", "trigger")
  heading(rows, "Rules", cell("  " .. #rules, name_width - 3) .. titles)
  local group
  for _, rule in ipairs(rules) do
    if rule.group ~= group then
      group = rule.group
      table.insert(rows, { parts = { { "  " .. ui.line(group or ""), "TactfulLabel" } } })
    end
    local snooze = rule.state == "snoozed" and " " .. ui.relative(rule.snoozedUntil):gsub("^in ", "") or ""
    table.insert(rows, {
      key = "rule " .. rule.name,
      rule = rule,
      parts = {
        { "   " .. cell(rule.name, name_width) .. "  ", rule.state == "off" and "TactfulDim" or nil },
        { cell(rule.state .. snooze, 16) .. " ", STATE_GROUPS[rule.state] },
        { cell(rule.lastFiredAt and ui.relative(rule.lastFiredAt) or "never", 12) .. " ", "TactfulDim" },
        { ui.clip(ui.line(rule.error or rule.when), when_width), rule.error and "TactfulUrgent" or "TactfulDim" },
      },
    })
  end
end

---@param view tactful.View
---@param width integer
---@param fault? string Why there is no daemon.
---@return tactful.Row[]
function M.of(view, width, fault)
  local rows = {}
  local function banner(text, group)
    table.insert(rows, { parts = { { " " .. ui.line(text), group } } })
  end
  if not view.panel then
    banner(fault and "Not connected: " .. fault or "Connecting…", "TactfulDim")
    return rows
  end
  if not view.enabled or require("tactful.config").options.enabled == false then
    banner("Tactful is off. :Tactful enable turns it on.", "TactfulUrgent")
  end
  if view.focused then
    local ends = view.focusUntil and "ends " .. ui.relative(view.focusUntil) or "until :Tactful unfocus"
    banner(("Focus mode: on (%s)"):format(ends), "TactfulFocus")
  end
  add_inbox(rows, view, width)
  add_agents(rows, view.agents or {}, width)
  add_todos(rows, view, width)
  add_rules(rows, view.panel.rules, width)
  return rows
end

return M
