-- Answers the daemon's questions by running the functions of Lua rules. Payloads and choices never leave the editor.
local link = require("tactful.link")
local rules = require("tactful.rules")
local ui = require("tactful.ui")

local M = {}

--- The daemon asks for the action at once, or never.
local KEEP_PAYLOAD = 60 * 1000

--- The rule as its action gets it. It knows the occasion, so that `actions.prompt` may come at any later time.
---@class tactful.Firing: tactful.Rule
---@field occasion? { project?: string, interrupt: boolean, is_running?: boolean, prompt?: table }

---@type table<integer, { rule: tactful.Rule, project?: string, ctx: tactful.Context, payload: any }>
local found = {}
--- The latest prompt of each rule in each project.
---@type table<string, { serial: integer, choices: tactful.Choice[] }>
local offered = {}
local serial = 0

---@param question table
---@return tactful.Context
local function context_for(question)
  local event, cwd = question.event, vim.fn.getcwd()
  local buffer = event and event.bufnr or vim.api.nvim_get_current_buf()
  return {
    cwd = cwd,
    root = question.project or cwd,
    is_project = question.project ~= nil,
    bufnr = buffer,
    bufname = event and event.path or vim.api.nvim_buf_is_valid(buffer) and vim.api.nvim_buf_get_name(buffer) or "",
    filetype = event and event.filetype or vim.bo[buffer].filetype,
    now = os.time(),
    event = event and { name = event.name, match = event.match },
  }
end

---@param payload any
---@return string?
local function evidence_of(payload)
  if payload == nil or (type(payload) == "table" and not next(payload)) then
    return nil
  end
  return vim.fn.sha256(vim.inspect(payload, { depth = 4 }))
end

---@type table<string, fun(question: table, reply: fun(answer: table, after?: fun()))>
local handlers = {}

function handlers.condition(question, reply)
  local rule = assert(rules.by_name[question.rule], "the rule is gone")
  local ctx = context_for(question)
  local is_over = false
  ---@param finish fun()
  local function once(finish)
    if not is_over then
      is_over = true
      vim.schedule(finish)
    end
  end
  local function fail(fault)
    once(function()
      reply({ error = tostring(fault) })
    end)
  end

  local ok, fault = pcall(rule.condition, ctx, function(fires, payload)
    once(function()
      if fires then
        local this = { rule = rule, project = question.project, ctx = ctx, payload = payload }
        found[question.call] = this
        vim.defer_fn(function()
          -- After a restart the daemon counts its calls from one again.
          found[question.call] = found[question.call] ~= this and found[question.call] or nil
        end, KEEP_PAYLOAD)
      end
      reply({ value = { fires = not not fires, evidence = fires and evidence_of(payload) or nil } })
    end)
  end)
  if not ok then
    fail(fault)
  elseif not is_over then
    vim.defer_fn(function()
      fail(("its condition did not call done() within %gs"):format(rule.timeout))
    end, math.ceil(rule.timeout * 1000))
  end
end

function handlers.action(question, reply)
  local finding = assert(found[question.condition], "its payload is gone")
  found[question.condition] = nil
  local occasion = { project = finding.project, interrupt = question.interrupt, is_running = true }
  local firing = vim.tbl_extend("force", finding.rule, { occasion = occasion })
  ui.guarded("The action of " .. firing.name, firing.action, finding.ctx, finding.payload, firing)
  occasion.is_running = false
  reply({ value = occasion.prompt })
end

function handlers.choice(question, reply)
  local prompt = offered[question.args.slot]
  if not prompt or prompt.serial ~= question.args.serial then
    return reply({ error = "This choice has been replaced by a newer one." })
  end
  local choice = prompt.choices[question.args.index]
  -- It may wait for the person, which the daemon must not.
  reply({}, function()
    if choice.run then
      ui.guarded(choice.label, choice.run)
    end
  end)
end

---@param question { type: string, call: integer, expires: number }
function M.answer(question)
  local handler = handlers[question.type]
  local seconds, microseconds = vim.uv.gettimeofday()
  if not handler or seconds * 1000 + microseconds / 1000 > question.expires then
    return
  end
  local function reply(answer, after)
    answer.call = question.call
    link.tell("answer", answer, after)
  end
  local ok, fault = pcall(handler, question, reply)
  if not ok then
    reply({ error = tostring(fault) })
  end
end

---@param rule tactful.Firing
---@param text string
---@param choices tactful.Choice[]
function M.prompt(rule, text, choices)
  local session = require("tactful.session")
  local occasion = rule.occasion or { project = session.here(), interrupt = true }
  local slot = rule.name .. "\n" .. (occasion.project or "")
  serial = serial + 1
  offered[slot] = { serial = serial, choices = choices }
  local prompt = { rule = rule.name, project = occasion.project, text = text, interrupt = occasion.interrupt }
  prompt.choices = {}
  for index, choice in ipairs(choices) do
    local args = { slot = slot, serial = serial, index = index }
    prompt.choices[index] = { label = ui.clip(choice.label, 100), harmless = choice.harmless, args = args }
  end
  if occasion.is_running then
    occasion.prompt = prompt
  else
    session.ask("prompt", prompt)
  end
end

return M
