-- Git runs this as its editor, with `nvim -l`. It fails if the editor that shows the message goes away.
local editor = vim.fn.sockconnect("pipe", vim.env.NVIM, { rpc = true })
local path = vim.fn.fnamemodify(arg[1], ":p")
local buffer = vim.rpcrequest(editor, "nvim_exec_lua", 'return require("tactful.message").open(...)', { path })
while vim.rpcrequest(editor, "nvim_buf_is_loaded", buffer) do
  vim.wait(100)
end
