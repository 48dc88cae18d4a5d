vim.api.nvim_create_user_command("Tactful", function(command)
  require("tactful.commands").run(command.fargs)
end, {
  desc = "Nudges, reminders and todos",
  nargs = "*",
  complete = function(lead, line, position)
    return require("tactful.commands").complete(lead, line:sub(1, position))
  end,
})
