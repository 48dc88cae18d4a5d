-- The menu of an inbox entry, and what its choices do.
local session = require("tactful.session")
local stray = require("tactful.stray")
local ui = require("tactful.ui")

local M = {}

local LONGEST_PROMPT = 300
local SNOOZE = "30m"

---@param entry tactful.Entry
---@param action tactful.Action
---@param input? string
local function act(entry, action, input)
  local place = { cwd = entry.project }
  session.call("act", { id = entry.id, action = action.id, input = input, pid = vim.uv.os_getpid() }, function(step)
    if not step.done then
      require("tactful.steps").run(step, action.label, function(succeeded)
        session.call("act.finish", { id = entry.id, succeeded = succeeded }, nil, place)
      end)
    elseif not require("tactful.rules").by_name[entry.rule] then
      ui.say(step.done)
    end
  end, place)
end

---@param entry tactful.Entry
---@param action tactful.Action
local function choose(entry, action)
  if not action.asks then
    return act(entry, action)
  end
  vim.ui.input({ prompt = ui.line(action.asks) .. " " }, function(input)
    if input and input:find("%S") then
      act(entry, action, input)
    end
  end)
end

---@param entry tactful.Entry
---@param callback? fun()
function M.dismiss(entry, callback)
  session.call("dismiss", { id = entry.id }, callback, { cwd = entry.project })
end

---@param entry tactful.Entry
function M.snooze(entry)
  session.call("inbox.snooze", { id = entry.id, duration = SNOOZE }, function(result)
    ui.say(("%s is snoozed, and is back %s."):format(result.rule or "It", ui.relative(result["until"])))
  end, { cwd = entry.project })
end

---@param entry tactful.Entry
---@return string
local function whole_prompt_of(entry)
  local is_elsewhere = entry.project and not vim.startswith(session.here() .. "/", entry.project .. "/")
  local source = ui.title() .. (is_elsewhere and " · " .. ui.project_name(entry.project) or "")
  return ui.line(("[%s] %s"):format(source, entry.text))
end

---@param entry tactful.Entry
---@return string
local function prompt_of(entry)
  return ui.clip(whole_prompt_of(entry), LONGEST_PROMPT)
end

---@param entry tactful.Entry
---@return tactful.Choice[]
local function own_choices(entry)
  local choices = {}
  local customs = require("tactful.reminders").actions_of(entry)
  -- A reminder's custom actions take the place of its plain "Done".
  for _, action in ipairs(#customs == 0 and entry.actions or {}) do
    local function run()
      choose(entry, action)
    end
    local is_cut = action.afar == "if-whole" and prompt_of(entry) ~= whole_prompt_of(entry)
    local label = is_cut and action.label .. ", though not all of it is shown" or action.label
    table.insert(choices, { label = label, harmless = action.harmless, run = run })
  end
  for _, custom in ipairs(customs) do
    local function run()
      ui.guarded(custom.label, custom.run or function() end)
    end
    -- Dismissing comes first, and fails if the reminder has been dealt with elsewhere.
    local function settle_and_run()
      M.dismiss(entry, run)
    end
    table.insert(
      choices,
      { label = custom.label, harmless = custom.harmless, run = custom.harmless and run or settle_and_run }
    )
  end
  return choices
end

--- The first choice is harmless, since a key that was meant for the buffer may pick it.
---@param entry tactful.Entry
---@return tactful.Choice[]
local function choices_for(entry)
  local choices = own_choices(entry)
  local first = { label = "Leave it in the inbox" }
  for index, choice in ipairs(choices) do
    if choice.harmless then
      first = table.remove(choices, index)
      break
    end
  end
  table.insert(choices, 1, first)
  return choices
end

--- An entry may outlast its Lua rule, and then there is nothing to snooze.
---@param entry tactful.Entry
---@return tactful.Choice[]
local function ways_out(entry)
  local function snooze()
    M.snooze(entry)
  end
  local function dismiss()
    M.dismiss(entry)
  end
  local has_rule = require("tactful.rules").by_name[entry.rule]
    or vim.list_contains(require("tactful.state").view.ruleNames, entry.rule)
  local choices = { { label = "Snooze " .. SNOOZE, run = snooze }, { label = "Dismiss", run = dismiss } }
  return vim.list_slice(choices, has_rule and 1 or 2)
end

---@param entry tactful.Entry
---@param before_running? fun()
---@param is_unasked? boolean
local function open(entry, before_running, is_unasked)
  local choices = choices_for(entry)
  local own = #choices
  vim.list_extend(choices, ways_out(entry))
  local labels = vim.tbl_map(function(choice)
    return ui.line(choice.label)
  end, choices)
  vim.ui.select(labels, { prompt = prompt_of(entry), kind = "tactful" }, function(label, index)
    index = label and (index or vim.fn.index(labels, label) + 1)
    local choice = index and choices[index]
    if not (choice and choice.run) then
      return
    elseif index > own then
      return choice.run()
    end
    stray.note(is_unasked and choice.harmless or false)
    if is_unasked and not choice.harmless then
      -- A picker may still be closing.
      return vim.schedule_wrap(stray.confirm)(choice.label, choice.run)
    end
    if before_running then
      before_running()
    end
    choice.run()
  end)
  -- Neovim's own menu would stay on the screen, and the next message would ask for Enter.
  vim.cmd.redraw()
end

--- The menu that the person asked for.
---@param entry tactful.Entry
---@param before_running? fun() Called once one of the entry's own actions is chosen.
function M.open(entry, before_running)
  open(entry, before_running)
end

--- The menu that nobody asked for. An action that does more than look must be confirmed.
---@param entry tactful.Entry
function M.interrupt(entry)
  open(entry, nil, true)
end

return M
